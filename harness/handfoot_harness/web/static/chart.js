// This module draws the chart under the table: either the chance of winning, or the score through the game.

import { byId, formatNumber, html, percent, svg, teamName } from "./elements.js";
import { total } from "./scores.js";

const MARGIN = 8; // half the width of the slider's thumb, so that the thumb lines up with the chart
const MIN_LABEL_GAP = 26;

/** Return a team's total, plus what it has on the table in a round that has not been scored. */
function score(frame, team) {
  const isScored = frame.scores.length > frame.round;
  return total(frame, team) + (isScored ? 0 : frame[`team${team}`].score);
}

function gridInterval(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((digit) => digit * power).find((interval) => interval >= least);
}

function scoreChart(frames, x, width, height) {
  const series = [0, 1].map((team) => frames.map((frame) => score(frame, team)));
  const low = series.flat().reduce((a, b) => Math.min(a, b), 0);
  const high = series.flat().reduce((a, b) => Math.max(a, b), 500);
  const y = (points) => height - 6 - ((height - 16) * (points - low)) / (high - low);
  const marks = [];
  const interval = gridInterval((high - low) / (height > 60 ? 3 : 1.5));
  for (let points = Math.ceil(low / interval) * interval + 0; points <= high; points += interval) {
    marks.push(svg("line", { class: "grid", x1: x(0), x2: width - MARGIN, y1: y(points), y2: y(points) }));
    if (points) marks.push(svg("text", { x: x(0), y: y(points) + 9 }, formatNumber(points)));
  }
  // When a round is scored, the cards left in the hands are deducted. That part of the line is dotted.
  const isScoring = (step) => step > 0 && frames[step].scores.length > frames[step - 1].scores.length;
  series.forEach((values, team) => {
    const point = (step) => `${x(step)},${y(values[step])}`;
    const played = values.map((_, step) => (!step || isScoring(step) ? "M" : "L") + point(step));
    const scored = values.map((_, step) => (isScoring(step) ? `M${point(step - 1)}L${point(step)}` : ""));
    marks.push(svg("path", { class: `curve team${team}`, d: played.join("") }));
    marks.push(svg("path", { class: `curve deduction team${team}`, d: scored.join("") }));
  });
  return {
    marks,
    dots: (step) => series.map((values, team) => [`team${team}`, y(values[step])]),
    value: (step, team) => formatNumber(series[team][step]),
  };
}

function chanceChart({ chances, turningPoints }, x, width, height) {
  const y = (chance) => 7 + (height - 14) * (1 - chance);
  const path = (limit) => chances.map((chance, step) => `${x(step)},${y(limit(chance))}`).join("L");
  const area = (limit) => `M${x(0)},${y(0.5)}L${path(limit)}L${x(chances.length - 1)},${y(0.5)}z`;
  const marks = [
    svg("path", { class: "area team0", d: area((chance) => Math.max(chance, 0.5)) }),
    svg("path", { class: "area team1", d: area((chance) => Math.min(chance, 0.5)) }),
    svg("line", { class: "grid", x1: x(0), x2: width - MARGIN, y1: y(0.5), y2: y(0.5) }),
    svg("path", { class: "curve chance", d: `M${path((chance) => chance)}` }),
    ...turningPoints.map(({ step, before, after }, index) =>
      svg(
        "g",
        {
          class: `turning-point team${after > before ? 0 : 1}`,
          transform: `translate(${x(step)} ${y(after)})`,
        },
        svg("circle", { r: 7 }),
        svg("text", { y: 3.5 }, index + 1),
      ),
    ),
  ];
  return {
    marks,
    dots: (step) => [["chance", y(chances[step])]],
    value: (step, team) => percent(team ? 1 - Math.round(100 * chances[step]) / 100 : chances[step]),
  };
}

/** Draw the chart, and return a function that moves its cursor to a step. */
export function drawChart(frames, review, showsChance) {
  const { width, height } = byId("chart").getBoundingClientRect();
  const x = (step) => MARGIN + ((width - 2 * MARGIN) * step) / Math.max(frames.length - 1, 1);
  const { marks, dots, value } = showsChance
    ? chanceChart(review, x, width, height)
    : scoreChart(frames, x, width, height);
  const tick = (className, step, top) =>
    svg("line", { class: className, x1: x(step), x2: x(step), y1: top, y2: height });
  const background = review.mistakes.map(({ step, isCostliest }) =>
    tick("mistaken", step, height - (isCostliest ? 16 : 6)),
  );
  let lastLabel = -Infinity;
  frames.forEach((frame, step) => {
    if (frame.note) background.push(tick("noted", step, height - 3));
    if (!step || frame.round === frames[step - 1].round) return;
    background.push(tick("grid", step, 0));
    if (x(step) - lastLabel < MIN_LABEL_GAP) return;
    lastLabel = x(step);
    background.push(svg("text", { x: x(step) + 3, y: 9 }, `R${frame.round + 1}`));
  });
  const cursor = svg("g", {});
  byId("chart").replaceChildren(...background, ...marks, cursor);

  return (step) => {
    cursor.replaceChildren(
      tick("cursor", step, 0),
      ...dots(step).map(([className, cy]) => svg("circle", { class: className, cx: x(step), cy, r: 3.5 })),
    );
    byId("reading").replaceChildren(
      ...[0, 1].map((team) => teamName(frames[step], team, html("b", "", value(step, team)))),
    );
  };
}
