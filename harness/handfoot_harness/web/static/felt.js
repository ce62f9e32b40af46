// Drawing one frame on the card table. A card is a character, as in a game record; "?" lies face down.

import { byId, figure, html, svg, teamName } from "./elements.js";
import { line } from "./log.js";

const NAMES = {
  T: "ten",
  J: "jack",
  Q: "queen",
  K: "king",
  A: "ace",
  X: "joker",
  R: "red three",
  B: "black three",
};
const LONGEST_FAN = 16;
const PILE_SHOWN = 14;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const count = (cards, card) => [...cards].filter((each) => each === card).length;

function card(face, isFresh = false, badge = "") {
  const picture = svg("svg", {}, svg("use", { href: face === "?" ? "#card-back" : `#card-${face}` }));
  const element = html("span", isFresh ? "card fresh" : "card", picture, badge && html("b", "badge", badge));
  element.classList.toggle("wild", "2X".includes(face));
  element.dataset.card = face;
  return element;
}

function group(className, cards, children, label = "") {
  const element = html("div", className, ...children);
  const words = cards.includes("?")
    ? `${cards.length} face down`
    : [...cards].map((each) => NAMES[each] ?? each).join(", ");
  element.title = label + (words || "no cards");
  element.role = "img";
  return element;
}

/** Those of `cards` that were not in `before` are fresh. */
function spread(cards, before) {
  return [...cards].map((face, index) =>
    card(face, count(cards.slice(0, index + 1), face) > count(before, face)),
  );
}

/** Too many cards to read are gathered by rank. */
function fan(cards, before = cards) {
  if (cards.length <= LONGEST_FAN || cards.includes("?")) return group("fan", cards, spread(cards, before));
  const stacks = [...new Set(cards)].map((face) => {
    const size = count(cards, face);
    return card(face, size > count(before, face), size > 1 && size);
  });
  return group("fan", cards, stacks);
}

function seat(frame, before, number) {
  const { name, hand, back, clock } = frame[`seat${number}`];
  const backHand = back && group("back", back, [card("?", false, back.length)], "Back hand: ");
  const isKnown = back && !back.includes("?");
  if (isKnown) backHand.dataset.do = "backHands";
  const facts = ` · ${hand.length} ${hand.length === 1 ? "card" : "cards"}`;
  return [
    html(
      "div",
      "label",
      html("b", "", name),
      html("small", "", `seat ${number}`, html("span", "count", facts)),
      clock !== null && html("small", "clock", `${clock.toFixed(1)} s`),
    ),
    html("div", "hand", fan(hand, before[`seat${number}`].hand), backHand),
    isKnown ? fan(back) : "",
  ];
}

function team(frame, before, number) {
  const [now, then] = [frame, before].map((each) => each[`team${number}`]);
  let redThrees = now.redThrees;
  const canastas = now.canastas.map((cards, index) => {
    const isClean = !/[2X]/.test(cards);
    const red = isClean && redThrees-- > 0 && card("R", now.redThrees > then.redThrees && !redThrees);
    const kind = isClean ? "clean" : "dirty";
    const children = [red, card(cards[0], index >= then.canastas.length), html("small", "", kind)];
    return group(`canasta ${kind}`, cards + (red ? "R" : ""), children, `A ${kind} canasta: `);
  });
  const melds = now.melds.map((cards) => {
    const earlier = then.melds.find((meld) => meld[0] === cards[0]) ?? "";
    const faces = spread(cards, earlier);
    const naturals = count(cards, cards[0]);
    // The wilds go under, so that the meld shows its rank.
    return group(
      "meld",
      cards,
      [...faces.slice(naturals), ...faces.slice(0, naturals), html("b", "badge", cards.length)],
      "A meld: ",
    );
  });
  const state = now.toOpen === null ? `${figure(now.score)} on the table` : `needs ${now.toOpen} to open`;
  const total = frame.scores.reduce((sum, scores) => sum + scores[number], 0);
  return [
    html("div", "label", teamName(frame, number, html("b", "", figure(total))), html("small", "", state)),
    html("div", "melds", ...canastas, ...melds),
  ];
}

function pile(frame, before) {
  if (frame.due) return [fan(frame.due), html("small", "", "Due after the opening")];
  const shown = frame.pile.slice(-PILE_SHOWN);
  const cards = [...shown].map((face, index) =>
    card(face, index === shown.length - 1 && frame.pile.length > before.pile.length),
  );
  return [group("fan", frame.pile, cards, "Pile: "), html("small", "", `Pile ${frame.pile.length}`)];
}

/** Fresh cards come from where the action found them. */
function fly(frame, milliseconds) {
  for (const element of document.querySelectorAll("#felt .fresh")) {
    const holder = byId(`seat${frame.actor}`);
    const joinsHand = holder.contains(element);
    const origin =
      frame.kind === "take" ? byId("pile") : joinsHand && frame.kind === "draw" ? byId("stock") : holder;
    const [from, to] = [origin, element].map((each) => each.getBoundingClientRect());
    const translate = `${from.x + from.width / 2 - to.x - to.width / 2}px ${from.y + from.height / 2 - to.y - to.height / 2}px`;
    element.animate([{ translate, opacity: 0.3 }, {}], { duration: milliseconds, easing: "ease-out" });
  }
}

/** `previous` is the frame of the step before. The cards move for `milliseconds`. */
export function drawFelt(frame, previous, milliseconds) {
  const before = frame.kind ? previous : frame;
  for (let number = 0; number < 4; number++) {
    const element = byId(`seat${number}`);
    element.hidden = number >= frame.players;
    element.classList.toggle("to-act", number === frame.toAct);
    if (!element.hidden) element.replaceChildren(...seat(frame, before, number));
  }
  for (const number of [0, 1]) byId(`team${number}`).replaceChildren(...team(frame, before, number));
  byId("stock").replaceChildren(
    html("div", "fan", frame.stock > 0 && card("?")),
    html("small", "", `Stock ${frame.stock}`),
  );
  byId("pile").replaceChildren(...pile(frame, before));
  byId("caption").replaceChildren(...frame.lines.map(line));
  if (milliseconds && frame.kind && !stillness.matches) fly(frame, milliseconds);
}

export function drawScores(frame) {
  const cells = (tag, values) => values.map((value) => html(tag, "", value));
  const head = html(
    "tr",
    "",
    ...cells("th", ["Round", ...frame.scores.map((_, round) => round + 1), "Total"]),
  );
  const rows = [0, 1].map((number) => {
    const scores = frame.scores.map((each) => each[number]);
    const total = html("b", "", figure(scores.reduce((sum, score) => sum + score, 0)));
    const won = frame.result?.winner === number && html("span", "tag won", "won");
    return html("tr", "", ...cells("td", [teamName(frame, number, won), ...scores.map(figure), total]));
  });
  byId("scores").replaceChildren(html("thead", "", head), html("tbody", "", ...rows));
}
