// Filling the player: from a stored game, or from one in play.

import { byId, root } from "./elements.js";

const RETRY_MILLISECONDS = 1000;
let events = null;
let retry = 0;
let loads = 0;

function say(text) {
  Object.assign(byId("message"), { textContent: text, hidden: false });
}

/** Resolves to whether the game is stored. */
export async function loadStored(player, game, step) {
  const load = ++loads;
  let changes;
  try {
    const response = await fetch(`${root}/games/${game}/frames${location.search}`);
    if (response.status === 404) return false;
    changes = await response.json();
  } catch {
    say("The game cannot be loaded. Check that the server is running, and reload the page.");
    return true;
  }
  if (load === loads) {
    player.clear(game);
    player.add(changes);
    player.seek(step);
  }
  return true;
}

/** With `game` 0, any game but the one on show. Without a `step`, it plays from where the server suggests. */
export function follow(player, game, step = null) {
  events?.close();
  clearTimeout(retry);
  events = new EventSource(`${root}/live/events?game=${game}&skip=${game ? 0 : player.game}`);
  let hasBegun = false;
  let start = null;

  function setLive(isLive) {
    player.isLive = isLive;
    byId("live").hidden = !isLive;
  }

  events.addEventListener("frames", (event) => {
    const passage = JSON.parse(event.data);
    if (!hasBegun) {
      hasBegun = true;
      start = step ?? passage.firstStep;
      player.clear(passage.game);
      player.play(false);
      byId("title").textContent = `Game ${passage.name}`;
      setLive(true);
    }
    player.add(passage.frames);
    if (start === null) return player.wake();
    player.seek(start);
    if (player.last >= start || player.frames.at(-1).result) {
      start = null;
      player.play(step === null);
    }
  });

  async function end(problem) {
    events.close();
    setLive(false);
    if (hasBegun && player.frames.at(-1).result) return player.wake();
    if (game && !problem && (await loadStored(player, game, step ?? player.step))) return;
    if (problem) say(problem);
    else if (!game) say("No game is in play. The next one will show here.");
    else
      say(hasBegun ? "This game was cut short." : "This game has not been played yet. It will show here.");
    retry = setTimeout(() => follow(player, game, step), RETRY_MILLISECONDS);
  }

  events.addEventListener("end", (event) => end(JSON.parse(event.data)));
  events.addEventListener("error", () => end("The server does not answer. Trying again…"));
  if (byId("message").hidden || !retry) say("Waiting for a game…");
}
