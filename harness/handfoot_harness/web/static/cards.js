// This module arranges cards. A card is one character, as in a game record, and "?" is a card that is face down.

import { byId, html, quantity, withData } from "./elements.js";

const ORDER = "456789TJQKA2XRB";
const NAMES = ["four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"];
NAMES.push("two", "joker", "red three", "black three");

export const cardName = (face) => NAMES[ORDER.indexOf(face)];
export const pluralName = (face) => (face === "6" ? "sixes" : `${cardName(face)}s`);
export const isWild = (face) => face === "2" || face === "X";
export const count = (cards, face) => [...cards].filter((each) => each === face).length;

/** Copy a card that cards.html has drawn. A new card is one that the last action has moved. */
export function card(face, isNew = false, badge = "", tag = "span") {
  const drawn = byId("card-elements").content.querySelector(`[data-card="${face}"]`);
  const picture = document.importNode(drawn.firstChild, true);
  const element = html(tag, drawn.className, picture, badge && html("b", "badge", badge));
  element.classList.toggle("new", isNew);
  return withData(element, drawn.dataset);
}

/** Create an element for each card. Those that were not in `before` are new. */
export function spread(cards, before = cards, tag = "span") {
  return [...cards].map((face, index) =>
    card(face, count(cards.slice(0, index + 1), face) > count(before, face), "", tag),
  );
}

/** Create one card for each rank, with a badge that counts the cards of that rank. */
export function stacks(cards, before = cards) {
  return [...ORDER]
    .filter((face) => cards.includes(face))
    .map((face) => {
      const size = count(cards, face);
      return card(face, size > count(before, face), size > 1 && size);
    });
}

/** Create a group of cards. If they are face up, it is a button that shows all of them. */
export function group(className, title, cards, children = []) {
  const isReadable = cards && !cards.includes("?");
  const element = html(isReadable ? "button" : "div", `group ${className}`, ...children);
  const words = isReadable ? [...cards].map(cardName).join(", ") : quantity(cards.length, "card");
  element.ariaLabel = element.title = `${title}: ${words}`;
  if (!isReadable) element.role = "img";
  return isReadable ? withData(element, { do: "inspect", cards, title }) : element;
}

/** Open a dialog that shows every card of a group. Several canastas are shown one in each row. */
export function inspect({ dataset: { cards, title, ordered, rows } }) {
  byId("inspect-title").textContent = `${title}: ${quantity(cards.length, "card")}`;
  const isLarge = !rows && cards.length > 7 && new Set(cards).size < cards.length;
  byId("inspect-cards").replaceChildren(
    ordered ? html("p", "note", "In order. The last card is on top.") : "",
    ...(rows ? cards.match(/[^R]{7}|R+/g) : [cards]).map((row) => html("div", "laid-out", ...spread(row))),
    isLarge ? html("p", "note", "By rank") : "",
    isLarge ? html("div", "laid-out", ...stacks(cards)) : "",
  );
  byId("inspect").showModal();
}
