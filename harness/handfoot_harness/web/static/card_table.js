// This module draws one frame on the card table, with the largest cards that let the whole table fit.

import { card, count, group, isWild, pluralName, spread, stacks } from "./cards.js";
import { byId, formatNumber, html, quantity, teamName, withData } from "./elements.js";
import { line } from "./log.js";
import { total } from "./scores.js";

const MIN_CARD_WIDTH = 22;
const COMFORTABLE_CARD_WIDTH = 38;
const MAX_PILE_SHOWN = 14;
const MAX_CARD_WIDTH = 78; // except on a very tall screen
const READABLE_SHARE = 0.44; // the part of a card's width that shows its rank
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
let fitted = { key: "", width: 0 };

function drawSeat(frame, number, ownHand) {
  const { name, hand, back, clock } = frame[`seat${number}`];
  const element = byId(`seat${number}`);
  element.classList.toggle("to-act", number === frame.toAct);
  element.classList.toggle("own", Boolean(ownHand));
  element.classList.toggle("face-down", hand.includes("?"));
  const label = html(
    "div",
    "label",
    html("i", "avatar", number),
    html("b", "", name),
    html("small", "count", quantity(hand.length, "card")),
    clock !== null && html("small", "clock", `${clock.toFixed(1)} s`),
  );
  const backHand = back && group("back", `Back hand of ${name}`, back, [card("?", false, back.length)]);
  element.replaceChildren(
    label,
    html("div", "hand", ownHand ?? group("fan", `Hand of ${name}`, hand), backHand),
    back && !back.includes("?") ? group("fan back-cards", `Back hand of ${name}`, back, spread(back)) : "",
  );
}

const kindOf = (canasta) => ([...canasta].some(isWild) ? "dirty" : "clean");

function drawTeam(frame, before, number) {
  const [now, then] = [frame, before].map((each) => each[`team${number}`]);
  let redThrees = now.redThrees;
  const canastas = now.canastas.map((cards, index) => {
    const kind = kindOf(cards);
    const red =
      kind === "clean" && redThrees-- > 0 && card("R", now.redThrees > then.redThrees && !redThrees);
    const children = [red, card(cards[0], index >= then.canastas.length), html("small", "", kind)];
    const title = `A ${kind} canasta of ${pluralName(cards[0])}`;
    return group(`canasta ${kind}`, title, cards + (red ? "R" : ""), children);
  });
  // A crowded table shows these in place of the canastas: one stack of each kind. They have several ranks,
  // so the stack lies face down.
  const summaries = ["clean", "dirty"].map((kind) => {
    const all = now.canastas.filter((cards) => kindOf(cards) === kind);
    if (!all.length) return null;
    const reds = kind === "clean" ? now.redThrees : 0;
    const isNew = all.length > then.canastas.filter((cards) => kindOf(cards) === kind).length;
    const children = [
      reds > 0 && card("R", reds > then.redThrees, reds),
      card("?", isNew),
      html("small", "", html("b", "", all.length), kind),
    ];
    const title = quantity(all.length, `${kind} canasta`);
    return withData(group(`canastas ${kind}`, title, all.join("") + "R".repeat(reds), children), {
      rows: "yes",
    });
  });
  const melds = now.melds.map((cards) => {
    const faces = spread(cards, then.melds.find((meld) => meld[0] === cards[0]) ?? "");
    const naturals = count(cards, cards[0]);
    // The wilds go underneath, so that the top card shows the meld's rank.
    const children = [
      ...faces.slice(naturals),
      ...faces.slice(0, naturals),
      html("b", "badge", cards.length),
    ];
    return group("meld", `A meld of ${pluralName(cards[0])}`, cards, children);
  });
  const threes = "R".repeat(now.laidThrees);
  const laidThrees =
    threes && group("red-threes", "Red threes", threes, stacks(threes, "R".repeat(then.laidThrees)));
  const state =
    now.toOpen === null
      ? `${formatNumber(now.score)} on the table`
      : `needs ${now.toOpen} to open${now.points ? `, has ${now.points}` : ""}`;
  const name = teamName(frame, number, html("b", "", formatNumber(total(frame, number))));
  byId(`team${number}`).replaceChildren(
    html("div", "label", name, html("small", "", state)),
    html("div", "melds", laidThrees, ...canastas, ...summaries, ...melds),
  );
}

function drawStockAndPile(frame) {
  byId("stock").replaceChildren(
    html("div", "fan", frame.stock > 0 && card("?")),
    html("small", "", `Stock ${frame.stock}`),
  );
  drawPile(byId("pile"), "The pile", `Pile ${frame.pile.length}`, frame.pile, { ordered: "yes" });
  drawPile(byId("due"), "Due after the opening", `Due ${frame.due.length}`, frame.due, {});
  byId("pile").hidden = Boolean(frame.due) && !frame.pile;
  byId("due").hidden = !frame.due;
}

function drawPile(element, title, label, cards, data) {
  element.replaceChildren(
    withData(group("fan", title, cards), data),
    cards
      ? withData(group("see-all", title, cards, [label, html("u", "", "see all")]), data)
      : html("small", "", label),
  );
}

/** Set the width of the cards, and return it. Within a round they only shrink, so that the layout does not jump. */
function fitCards(frame) {
  const table = byId("card-table");
  const key = [frame.round, frame.teamNames, innerWidth, innerHeight, table.matches(".shows-backs")].join();
  const fits = (width) => {
    table.style.setProperty("--card-width", `${width}px`);
    return table.scrollHeight <= table.clientHeight;
  };
  if (key !== fitted.key) table.classList.remove("crowded");
  const hasManyCanastas = frame.team0.canastas.length + frame.team1.canastas.length > 4;
  if (hasManyCanastas && !table.matches(".crowded") && !fits(COMFORTABLE_CARD_WIDTH)) {
    table.classList.add("crowded");
    fitted.key = "";
  }
  let high =
    key === fitted.key
      ? fitted.width
      : Math.floor(Math.min(Math.max(MAX_CARD_WIDTH, innerHeight / 11), table.clientWidth / 8.5));
  let low = fits(high) ? high : MIN_CARD_WIDTH;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  fits(low);
  fitted = { key, width: low };
  return low;
}

/** Fill the hands and the pile. A hand that is too long to read is stacked by rank, and a pile is cut. */
function fillFans(frame, before, cardWidth) {
  const room = (element) => Math.max(1, Math.floor((element.clientWidth / cardWidth - 0.6) / READABLE_SHARE));
  const [pileRoom, dueRoom] = ["pile", "due"].map((id) => Math.min(room(byId(id)), MAX_PILE_SHOWN));
  const fans = [...Array(frame.players).keys()].map((seat) =>
    byId(`seat${seat}`).querySelector(".hand > .fan"),
  );
  const rooms = fans.map((fan) => fan && room(fan));
  fans.forEach((fan, seat) => {
    const [hand, earlier] = [frame, before].map((each) => each[`seat${seat}`].hand);
    const isCrowded = hand.length > rooms[seat] && !hand.includes("?");
    fan?.append(...(isCrowded ? stacks : spread)(hand, earlier));
  });
  const shown = [...frame.pile.slice(-pileRoom)];
  const hasGrown = frame.pile.length > before.pile.length;
  byId("pile").firstChild.append(
    ...shown.map((face, index) => card(face, hasGrown && index === shown.length - 1)),
  );
  byId("due").firstChild.append(...spread(frame.due.slice(-dueRoom)));
}

/** Move the new cards in from the place where the action found them. */
function animate(frame, before, milliseconds) {
  const seat = byId(`seat${frame.actor}`);
  const origin = { take: byId("pile"), draw: byId("stock") }[frame.kind] ?? seat;
  for (const element of document.querySelectorAll("#card-table .new")) {
    const isReplacement = frame.kind === "red" && frame.stock < before.stock && seat.contains(element);
    const from = (isReplacement ? byId("stock") : origin).getBoundingClientRect();
    const to = element.getBoundingClientRect();
    const translate = `${from.x + from.width / 2 - to.x - to.width / 2}px ${from.y + from.height / 2 - to.y - to.height / 2}px`;
    element.animate([{ translate, opacity: 0.3 }, {}], { duration: milliseconds, easing: "ease-out" });
  }
}

/**
 * Draw the frame of one step. Cards move for `milliseconds`. The team of `seat` sits at the bottom.
 * `ownHand` is an element to show in place of that seat's hand. `remarks` are added to the caption.
 */
export function drawTable(frames, step, { milliseconds = 0, seat = null, ownHand = null, remarks = [] }) {
  const frame = frames[step];
  const before = frame.kind ? frames[step - 1] : frame;
  byId("card-table").classList.toggle("turned", seat % 2 === 1);
  for (let number = 0; number < 4; number++) {
    byId(`seat${number}`).hidden = number >= frame.players;
    if (number < frame.players) drawSeat(frame, number, number === seat ? ownHand : null);
  }
  for (const number of [0, 1]) drawTeam(frame, before, number);
  drawStockAndPile(frame);
  byId("caption").replaceChildren(...frame.lines.map(line), ...remarks);
  fillFans(frame, before, fitCards(frame));
  if (milliseconds && frame.kind && !reducedMotion.matches) animate(frame, before, milliseconds);
}
