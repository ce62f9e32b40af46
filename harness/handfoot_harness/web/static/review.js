// This module shows the review of a game: its turning points and its mistakes.

import { byId, html, percent, withData } from "./elements.js";

const MIN_SWING = 0.08;
const MAX_TURNING_POINTS = 5;

/** Return the review of a game in play, from the chances that its frames carry. It has no mistakes. */
export function liveReview(frames) {
  const { chance, whyNoChances = "The chances depend on hidden cards, so they are shown later." } = frames[0];
  if (chance === undefined) return { chances: null, whyNoChances, turningPoints: [], mistakes: [] };
  const points = [];
  let lines = [];
  frames.forEach(({ chance: after, startsTurn, actor: seat, lines: added }, step) => {
    lines = [...(startsTurn ? [] : lines), ...added.filter(([, , about]) => about === seat)];
    const before = frames[step - 1]?.chance;
    if (seat === null || Math.abs(after - before) < MIN_SWING) return;
    const notable = lines.filter(([, tone]) => tone === "notable");
    const words = (notable.length ? notable : [lines[0], added[0]]).map(([text, , , name]) =>
      text.slice(`${name} (seat ${seat}) `.length),
    );
    points.push({ step, seat, before, after, text: words.join(", ") });
  });
  const swing = ({ before, after }) => Math.abs(after - before);
  const largest = points.sort((a, b) => swing(b) - swing(a)).slice(0, MAX_TURNING_POINTS);
  return {
    chances: frames.map((frame) => frame.chance),
    turningPoints: largest.sort((a, b) => a.step - b.step),
    mistakes: [],
  };
}

/** Return the part of a review that is about the steps up to `last`. */
export function reviewUntil(review, last) {
  const until = (all) => all.filter(({ step }) => step <= last);
  return {
    ...review,
    chances: review.chances?.slice(0, last + 1),
    turningPoints: until(review.turningPoints),
    mistakes: until(review.mistakes),
  };
}

const who = (frame, seat) =>
  html("b", `team${seat % 2}`, frame[`seat${seat}`].name, " ", html("sup", "", seat));

function turningPointLine(frame, { before, after }, index) {
  const team = after > before ? 0 : 1;
  const [from, to] = [before, after].map((chance) => percent(team ? 1 - chance : chance));
  const words = ` ${frame.teamNames[team]}: ${from} → ${to}`;
  return html("span", `line remark turning-point team${team}`, html("i", "", index + 1), words);
}

function mistakeLine(frame, { seat, text, isCostliest }) {
  const label = html("em", "", isCostliest ? "Costliest mistake, next move:" : "Next move:");
  return html(
    "span",
    `line remark mistake${isCostliest ? " costliest" : ""}`,
    label,
    " ",
    who(frame, seat),
    ` ${text}`,
  );
}

/** Return the review's lines about one step. A mistake is shown at the position before the move. */
export function remarksAt(frames, review, step) {
  return [
    ...review.turningPoints.map(
      (each, index) => each.step === step && turningPointLine(frames[0], each, index),
    ),
    ...review.mistakes.map((each) => each.step === step && mistakeLine(frames[0], each)),
  ].filter(Boolean);
}

/** Mark the review in the log, and list it in its own tab. */
export function drawReview(frames, review, link) {
  for (const old of byId("log").querySelectorAll(".remark")) old.remove();
  for (const step of new Set([...review.turningPoints, ...review.mistakes].map((each) => each.step))) {
    byId("log").children[step].append(...remarksAt(frames, review, step));
  }
  const entry = (step, ...children) => {
    const place = html("small", "", `Round ${frames[step].round + 1} · step ${step}`);
    return Object.assign(withData(html("a", "", place, ...children), { step }), { href: link(step) });
  };
  const turningPoints = review.turningPoints.map((each, index) =>
    entry(
      each.step,
      html("span", "line", who(frames[0], each.seat), ` ${each.text}`),
      turningPointLine(frames[0], each, index),
    ),
  );
  const mistakes = review.mistakes.map((each) => entry(each.step, mistakeLine(frames[0], each)));
  const note = (text) => (text ? html("p", "note", text) : "");
  byId("review").replaceChildren(
    html("h3", "", "Turning points"),
    ...turningPoints,
    note(
      review.chances
        ? !turningPoints.length && "No turn has changed the chances by much."
        : review.whyNoChances,
    ),
    review.aboutMistakes ? html("h3", "", "Mistakes") : "",
    ...mistakes,
    note(review.aboutMistakes),
  );
}
