// The score through the game: the finished rounds, and what lies on the table in the round in play.

import { byId, figure, svg } from "./elements.js";

const MARGIN = 8; // half the scrubber's thumb, so that the two line up

function score(frame, team) {
  const total = frame.scores.reduce((sum, scores) => sum + scores[team], 0);
  const inPlay = frame.scores.length === frame.round && !frame.result;
  return total + (inPlay ? frame[`team${team}`].score : 0);
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((digit) => digit * power).find((step) => step >= least);
}

/** Returns the function that moves the chart's cursor to a step. */
export function drawChart(frames) {
  const chart = byId("chart");
  const { width, height } = chart.getBoundingClientRect();
  const series = [0, 1].map((team) => frames.map((frame) => score(frame, team)));
  const low = Math.min(0, ...series.flat());
  const high = Math.max(500, ...series.flat());
  const x = (step) => MARGIN + ((width - 2 * MARGIN) * step) / Math.max(frames.length - 1, 1);
  const y = (points) => height - 6 - ((height - 20) * (points - low)) / (high - low);
  const marks = [];

  const gap = roundStep((high - low) / 3);
  for (let points = Math.ceil(low / gap) * gap + 0; points <= high; points += gap) {
    marks.push(svg("line", { class: "grid", x1: x(0), x2: width - MARGIN, y1: y(points), y2: y(points) }));
    if (points) marks.push(svg("text", { x: x(0), y: y(points) - 2 }, figure(points)));
  }
  frames.forEach((frame, step) => {
    if (step && frame.round > frames[step - 1].round) {
      marks.push(svg("line", { class: "grid", x1: x(step), x2: x(step), y1: 0, y2: height }));
      marks.push(svg("text", { x: x(step) + 4, y: 10 }, `R${frame.round + 1}`));
    }
    if (frame.note)
      marks.push(svg("line", { class: "noted", x1: x(step), x2: x(step), y1: height - 3, y2: height }));
  });
  series.forEach((values, team) => {
    marks.push(
      svg("polyline", {
        class: `team${team}`,
        points: values.map((points, step) => `${x(step)},${y(points)}`).join(" "),
      }),
    );
  });
  const cursor = svg("g", {});
  chart.replaceChildren(...marks, cursor);

  return (step) => {
    cursor.replaceChildren(
      svg("line", { class: "cursor", x1: x(step), x2: x(step), y1: 0, y2: height }),
      ...series.map((values, team) =>
        svg("circle", { class: `team${team}`, cx: x(step), cy: y(values[step]), r: 4 }),
      ),
    );
  };
}
