// This module runs the page on which a person plays. The server holds the game, so a reload continues it.

import { connectControls } from "../controls.js";
import { byId, gamesRoot, html, root, showMessage, withData } from "../elements.js";
import { drawTable } from "../card_table.js";
import { extendLog, markInLog } from "../log.js";
import { Player } from "../player.js";
import { drawScores, explainRound } from "../scores.js";
import { subscribe } from "../stream.js";
import { guardFinalControls } from "./final_controls.js";
import { choice, Turn } from "./turn.js";

const NO_ANSWER = "The server does not answer.";
const player = Object.assign(new Player(), { waitsAtEnd: true });
const turn = new Turn();
/** The server's last message. */
let state = { game: 0, version: "" };
/** The number of finished rounds whose scores have been shown. */
let roundsShown = 0;
/** A hint or a refusal. It is shown until the position or the selection changes. */
let advice = null;
/** The position for which a command awaits its answer. */
let sentAt = null;
/** The position and selection about which the server was last asked. */
let targetsFor = null;

const isCaughtUp = () => player.step === player.last;

function waitingChoices() {
  const frame = player.frames[player.step];
  if (!isCaughtUp()) return { prompt: "The others are playing." };
  if (frame.result) {
    const again = state.canPlayAgain && choice("Play again", { do: "again", final: "again" });
    return { prompt: "The game is over.", main: [choice("Result", { do: "result" }), again] };
  }
  if (state.nextSeat !== null) {
    const { name } = frame[`seat${state.nextSeat}`];
    return {
      prompt: `Pass the screen to ${name} (seat ${state.nextSeat}).`,
      main: [choice("Show my cards", { do: "reveal", final: "reveal" })],
    };
  }
  return { prompt: frame.toAct === null ? "" : `Waiting for ${frame[`seat${frame.toAct}`].name}…` };
}

async function post(command, body) {
  const response = await fetch(`${gamesRoot}/play/${command}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ position: state.position, ...body }),
  });
  return response.json();
}

/** Ask the server where the selected cards can go, once for each position and selection. */
async function findTargets() {
  const key = turn.question && turn.selected && `${state.position} ${turn.selected}`;
  if (key === targetsFor) return;
  targetsFor = key;
  turn.targets = [];
  const answer = key ? await post("targets", { cards: turn.selected }).catch(() => ({})) : {};
  if (key !== targetsFor) return;
  turn.targets = answer.targets ?? [];
  if (key) drawChoices();
}

/** Show buttons in `place`. Its elements are kept, because one that is replaced under a finger gets no click. */
function drawButtons(place, choices) {
  while (place.children.length > choices.length) place.lastChild.remove();
  choices.forEach(({ text, data, isOffered }, index) => {
    const button = place.children[index] ?? place.appendChild(html("button", ""));
    for (const name of Object.keys(button.dataset)) delete button.dataset[name];
    withData(button, data).className = isOffered ? "" : "plain";
    if (button.textContent !== text) button.textContent = text;
  });
}

function drawChoices() {
  findTargets();
  const { prompt, main = [], extras = [] } = turn.question ? turn.choices() : waitingChoices();
  const words = advice ?? html("span", "", prompt);
  if (!words.isEqualNode(byId("prompt").firstChild)) byId("prompt").replaceChildren(words);
  drawButtons(byId("choices"), main.filter(Boolean));
  drawButtons(byId("extras"), extras);
  // Skip shares its place with Undo, which does nothing at the start of a turn.
  byId("skip").hidden = isCaughtUp();
  Object.assign(byId("undo"), { hidden: !isCaughtUp(), disabled: !(turn.question && state.canUndo) });
  byId("hint").disabled = !turn.question;
  if (state.seat !== null) turn.markTargets();
  guardFinalControls();
}

function advise(text, className) {
  advice = text ? html("span", className, text) : null;
  drawChoices();
}

function showSummary() {
  const { frames, step } = player;
  const { scores, result, lines } = frames[step];
  player.play(false);
  roundsShown = scores.length;
  byId("summary-title").textContent = result ? lines.at(-1)[0] : `Round ${scores.length} is over`;
  byId("summary-scores").replaceChildren(
    ...lines.filter(([, tone]) => tone === "fault").map(([text]) => html("p", "bad", text)),
    scores.length ? explainRound(frames, scores.length - 1) : "",
  );
  byId("summary").classList.toggle("is-final", Boolean(result));
  byId("review-link").href = `${root}${state.review}#review`;
  byId("again").hidden = !state.canPlayAgain;
  if (!byId("summary").open) byId("summary").showModal();
  byId(result ? "close-summary" : "next-round").focus();
  guardFinalControls();
}

function draw(milliseconds = 0) {
  const { frames, step } = player;
  const { seat } = state;
  const frame = frames[step];
  const focused = turn.cards.indexOf(document.activeElement);
  if (seat === null) turn.question = null;
  else turn.update(frame, frame.kind ? frames[step - 1] : frame, seat, isCaughtUp() ? state.question : null);
  drawTable(frames, step, { milliseconds, seat, ownHand: seat === null ? null : turn.element });
  drawChoices();
  if (focused >= 0) turn.cards[Math.min(focused, turn.cards.length - 1)]?.focus();
  drawScores(frames, step);
  extendLog(frames.slice(0, step + 1));
  markInLog(step);
  byId("title").textContent = seat === null ? "Play" : frame[`seat${seat}`].name;
  byId("where").textContent = `Round ${frame.round + 1} of ${frame.rounds}`;
}

/** Return the next step at which to stop and show a score, or the last step. */
const nextStop = () =>
  player.find(1, (frame) => frame.scores.length > roundsShown && frame.scores.length < frame.rounds) ??
  player.last;

player.onSeek = (milliseconds) => {
  draw(milliseconds);
  const { scores, rounds, result } = player.frames[player.step];
  if (result || (scores.length > roundsShown && scores.length < rounds)) showSummary();
};

function receive(message) {
  const isNewGame = message.game !== state.game;
  if (message.position !== state.position || advice?.textContent === NO_ANSWER) advice = null;
  state = message;
  showMessage(state.notice);
  byId("game-view").hidden = false;
  if (!state.start) byId("log").replaceChildren();
  player.load(state.frames, state.start);
  if (isNewGame) {
    byId("summary").close();
    player.step = state.hasMoved ? player.last : 0;
    roundsShown = player.frames[player.step].scores.length;
    player.seek(player.step);
  }
  // The person's own actions are shown at once. Only the others' are played slowly.
  let step = player.step;
  while (state.seat !== null && player.frames[step + 1]?.actor === state.seat) step++;
  if (byId("summary").open) return;
  if (step > player.step) player.seek(step);
  else draw();
  if (byId("summary").open) return;
  // Starting again would reset the timer, and frequent messages could then hold up the game for ever.
  if (player.isPlaying) player.wake();
  else player.play();
}

/**
 * Send a command, and return the server's answer. A refusal is shown, and returns null.
 *
 * A second command at the same position is dropped, as from a double click. The next position can be shown
 * before the answer arrives, and a command at that position is sent.
 */
async function send(command, body = {}) {
  const { position } = state;
  if (sentAt === position) return null;
  sentAt = position;
  try {
    const answer = await post(command, body);
    if (sentAt !== position) return null;
    advise(answer.refusal, "bad");
    return answer.refusal || state.position !== position ? null : answer;
  } catch {
    advise(NO_ANSWER, "bad");
    return null;
  } finally {
    if (sentAt === position) sentAt = null;
  }
}

function sendActions(actions) {
  if (turn.question) send("move", { actions });
}

/** Let a key press one of the main buttons, so that it is as safe from a second press as they are. */
function press(selector) {
  document.querySelector(`.turn > :not(.say) > :is(${selector}):not([hidden])`)?.click();
}

function discard() {
  if (turn.selected.length === 1) sendActions([`discard ${turn.selected}`]);
  else if (turn.question) advise("A turn ends with one discard. Select exactly one card.", "bad");
}

function changeSelection(change) {
  change();
  advise("");
}

function moveFocus(by) {
  const { cards } = turn;
  const index = cards.indexOf(document.activeElement);
  cards.at(index < 0 ? Math.min(by, 0) : (index + by) % cards.length)?.focus();
}

const CARD_KEYS = {
  0: "T",
  1: "T",
  3: "BR",
  ...Object.fromEntries([..."2456789TJQKAX"].map((face) => [face.toLowerCase(), face])),
};

const actions = {
  select: (card) => changeSelection(() => turn.toggle(card)),
  selectByKey: ({ key }) => changeSelection(() => turn.selectAnother(CARD_KEYS[key])),
  clear: () => changeSelection(() => turn.select("")),
  left: () => moveFocus(-1),
  right: () => moveFocus(1),
  move: ({ dataset }) => sendActions([dataset.action]),
  lay: ({ dataset }) => turn.question && send("lay", { cards: turn.selected, onto: dataset.rank ?? "" }),
  discard,
  drawOrDiscard: () => press("[data-action=draw], [data-do=discard]"),
  take: () => press("[data-action=take]"),
  yes: () => press("[data-action=yes]"),
  no: () => press("[data-action=no]"),
  confirm: () => press("[data-do=lay], [data-do=reveal], [data-do=result], #skip"),
  undo: () => turn.question && send("undo"),
  async hint() {
    const hint = turn.question && (await send("hint"));
    if (!hint) return;
    turn.select(hint.cards);
    advise(hint.text, "hint");
  },
  skip: () => player.seek(nextStop()),
  reveal: () => send("reveal"),
  again: () => send("again"),
  result: showSummary,
};

connectControls(actions, {
  ...Object.fromEntries(Object.keys(CARD_KEYS).map((key) => [key, "selectByKey"])),
  ArrowLeft: "left",
  ArrowRight: "right",
  Enter: "confirm",
  Escape: "clear",
  d: "drawOrDiscard",
  p: "take",
  y: "yes",
  n: "no",
  u: "undo",
  h: "hint",
});

const redraw = () => state.game && draw();
addEventListener("resize", redraw);
new ResizeObserver(redraw).observe(byId("card-table"));
byId("summary").addEventListener("close", () => {
  redraw();
  player.play();
});
byId("speed").value = player.speed = Number(sessionStorage.speed ?? 1);
byId("speed").addEventListener(
  "change",
  ({ target }) => (sessionStorage.speed = player.speed = Number(target.value)),
);

subscribe(
  `${gamesRoot}/play/events`,
  () => ({ version: state.version, start: state.version ? player.frames.length : 0 }),
  {
    state: receive,
    error: () => showMessage(`${NO_ANSWER} The game continues here if it comes back.`),
  },
);
