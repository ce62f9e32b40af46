// This module shows the teams' totals, and explains the score of each round.

import { byId, formatNumber, html, teamName } from "./elements.js";

export const total = (frame, team) => frame.scores.reduce((sum, scores) => sum + scores[team], 0);

function row(className, heading, ...values) {
  const cells = values.map((value) =>
    html("td", "", typeof value === "number" ? formatNumber(value) : value),
  );
  return html("tr", className, html("th", "left", heading), ...cells);
}

/** Create the table that explains one finished round. `frames` must reach the end of that round. */
export function explainRound(frames, round) {
  const frame = frames.find((each) => each.scores.length > round);
  const head = html("tr", "", html("th", "left", `Round ${round + 1}`));
  head.append(...[0, 1].map((team) => html("th", "", teamName(frame, team))));
  return html(
    "table",
    "breakdown",
    html("thead", "", head),
    html(
      "tbody",
      "",
      ...frame.breakdown.filter(([, ...points]) => points.some(Boolean)).map((parts) => row("", ...parts)),
      row("sum", "This round", ...frame.scores[round]),
      round > 0 && row("sum", "Total", total(frame, 0), total(frame, 1)),
    ),
  );
}

export function drawScores(frames, step) {
  const frame = frames[step];
  byId("totals").replaceChildren(
    ...[0, 1].map((team) => {
      const won = frame.result?.winner === team && html("span", "tag won", "won");
      return teamName(frame, team, won, html("b", "", formatNumber(total(frame, team))));
    }),
  );
  const key = JSON.stringify([frame.teamNames, frame.scores]);
  if (byId("scores").dataset.key === key) return;
  byId("scores").dataset.key = key;
  const rounds = frame.scores.map((_, round) => explainRound(frames, round)).reverse();
  byId("scores").replaceChildren(
    ...(rounds.length ? rounds : [html("p", "empty", "No round has ended yet.")]),
  );
}
