// This module loads a game into the viewer: from the store, from the page itself, or from a table in play.

import { byId, html, root, showMessage } from "./elements.js";
import { subscribe, unsubscribe } from "./stream.js";

const BUSY_RETRY_MILLISECONDS = 10_000;
const SERVER_GONE = "The server does not answer. This page will continue when it is back at this address.";
const RUN_STOPPED = "The run has stopped. This page will continue when you resume it.";
/** A replay in one file has the server's answers in the page. */
const embedded = byId("embedded") && JSON.parse(byId("embedded").textContent);
/** Counts the loads, so that a late answer to an earlier one can be ignored. */
let loads = 0;

async function request(game, name) {
  if (embedded) return new Response(JSON.stringify(embedded[name]));
  return fetch(`${root}/games/${game}/${name}`);
}

function showDetails({ remark = "", faultOutput = "" }) {
  Object.assign(byId("remark"), { textContent: remark, hidden: !remark });
  byId("fault-output").textContent = faultOutput;
  byId("show-output").hidden = !faultOutput;
}

/** Load one part of the review. A league may be too busy, and is then asked again later. */
async function loadReviewPart(viewer, name, load, failure) {
  const response = await request(viewer.game, name).catch(() => null);
  const parts = response?.ok ? await response.json() : failure;
  if (load !== loads) return;
  viewer.updateReview(parts);
  viewer.redraw();
  if (response?.status === 429)
    setTimeout(loadReviewPart, BUSY_RETRY_MILLISECONDS, viewer, name, load, failure);
}

async function loadReview(viewer, { hasChances, hasMistakes }, load) {
  if (!hasChances) return;
  const waiting = "Working it out…";
  const failed = "The server cannot work this out just now.";
  viewer.updateReview({ whyNoChances: waiting, aboutMistakes: hasMistakes && waiting });
  await loadReviewPart(viewer, "chances", load, { whyNoChances: failed });
  if (hasMistakes && load === loads)
    await loadReviewPart(viewer, `mistakes${viewer.query}`, load, { aboutMistakes: failed });
}

/** Load a finished game, and return whether that worked. Without a `step`, the viewer stays where it is. */
export async function loadStored(viewer, game, step = null) {
  const load = ++loads;
  let details, changes;
  try {
    const response = await request(game, "details");
    if (!response.ok) return false;
    details = await response.json();
    const frames = await request(game, `frames${viewer.query}`);
    changes = frames.status === 500 ? null : await frames.json();
  } catch {
    return false;
  }
  if (load !== loads) return true;
  unsubscribe();
  setLive(viewer, false);
  showMessage(changes ? "" : "This game is stored, but cannot be replayed. The server's log has the cause.");
  if (!changes) return true;
  showDetails(details);
  viewer.load(game, changes);
  viewer.player.seek(step ?? viewer.player.step);
  viewer.player.wake();
  byId("title").textContent = `Game ${details.name}`;
  loadReview(viewer, details, load);
  return true;
}

function setLive(viewer, isLive) {
  viewer.player.isLive = isLive;
  byId("live").hidden = !isLive;
}

function explainWait(game, hasBegun, ending) {
  if (ending === "stopped") return showMessage(RUN_STOPPED);
  if (ending === "finished") {
    const link = Object.assign(html("a", "", "See its games"), { href: `${root}/games` });
    return showMessage(`The run has finished${game ? ", and has no such game" : ""}. `, link);
  }
  if (!game) return showMessage("No game is in play. The next one will show here.");
  showMessage(
    `This game ${hasBegun ? "was interrupted" : "has not started"}. It will show here when it is played.`,
  );
}

/**
 * Follow a game in play. With `wanted` 0, follow any game except the one on show.
 * Without a `step`, start where the server suggests.
 */
export function follow(viewer, wanted, step = null, isPlaying = true) {
  const { player } = viewer;
  let load = ++loads;
  let isLoading = false;
  let game = wanted;
  let version = "";
  let ending = "";
  let start = step;

  const query = () => ({
    ...{ game, skip: game ? 0 : viewer.game, seat: viewer.seat ?? "" },
    ...{ version, start: version ? player.frames.length : 0 },
  });
  subscribe(`${root}/live/events`, query, {
    frames(batch) {
      if (!version) {
        start ??= batch.firstStep;
        player.play(false);
        showDetails({});
      }
      ({ game, version } = batch);
      byId("title").textContent = `Game ${batch.name}`;
      showMessage("");
      setLive(viewer, true);
      viewer.load(game, batch.frames, batch.start);
      if (start === null) {
        if (!batch.start) viewer.redraw();
        return player.wake();
      }
      player.seek(start);
      if (player.last >= start || player.frames.at(-1).result) {
        start = null;
        player.play(isPlaying);
      }
    },
    ending: (word) => (ending = word),
    async end(problem) {
      if (isLoading) return;
      byId("live").hidden = true;
      const isOver = Boolean(version && player.frames.at(-1).result);
      if (isOver) {
        setLive(viewer, false);
        player.wake();
      }
      if (game && !problem && load === loads) {
        const loading = loadStored(viewer, game, start);
        load = loads;
        isLoading = true;
        const isStored = await loading;
        isLoading = false;
        if (isStored || load !== loads) return;
      }
      if (isOver) return; // it is not stored yet, so the next attempt will load it
      if (problem) showMessage(problem);
      else explainWait(game, Boolean(version), ending);
      if (!wanted && !ending && !problem && version) follow(viewer, 0);
    },
    error() {
      byId("live").hidden = true;
      showMessage(SERVER_GONE);
    },
  });
  showMessage(wanted || !player.frames.length ? "Waiting for the game…" : "Waiting for another game…");
}
