// This module turns the cards that a person has selected into actions. The server decides what is legal.

import { count, isWild } from "../cards.js";

const CANASTA_SIZE = 7;

/** Return the actions that lay `naturals` cards of one rank, and then the wilds, on a meld of `size` cards. */
function layRank(rank, naturals, wilds, size) {
  const actions = [];
  while (naturals || wilds.length) {
    const needsWild = size ? !naturals : naturals < 3;
    const wild = needsWild && wilds.shift();
    actions.push(`${size ? "add" : "meld"} ${rank}${wild ? ` ${wild}` : ""}`);
    const laid = size ? 1 : 3;
    naturals -= laid - Boolean(wild);
    if (naturals < 0) throw new RangeError("A meld starts with three naturals, or with two and a wild.");
    size = (size + laid) % CANASTA_SIZE;
  }
  return actions;
}

/**
 * Return the actions that lay the selected cards, or throw a RangeError that says why there are none.
 * `melds` are the team's open melds, and `target` is the rank of the one that was chosen, if any.
 */
export function layActions(selected, melds, target = "") {
  if (!selected) throw new RangeError("First select the cards that you want to lay.");
  if (selected.includes("B"))
    throw new RangeError("Black threes are never melded. They can only be discarded.");
  const wilds = [...selected].filter(isWild).sort().reverse();
  const ranks = new Set([...target, ...selected].filter((face) => !isWild(face) && face !== "R"));
  if (ranks.size > 1 && (target || wilds.length))
    throw new RangeError("All naturals in a meld have the same rank.");
  if (wilds.length && !ranks.size)
    throw new RangeError("Wilds make no meld of their own. Choose a meld for them.");
  const size = (rank) => melds.find((meld) => meld[0] === rank)?.length ?? 0;
  return [
    ...[...ranks].flatMap((rank) => layRank(rank, count(selected, rank), wilds, size(rank))),
    ...Array(count(selected, "R")).fill("red"),
  ];
}

/** Return the cards that an action takes from the hand. */
export function cardsOf(action) {
  const [kind, rank, wild] = action.split(" ");
  if (kind === "meld") return rank + rank + (wild ?? rank);
  if (kind === "add" || kind === "discard") return wild ?? rank;
  return kind === "red" ? "R" : "";
}

/** Return the kinds of card that some legal action lays on the table. */
export const layableCards = (legal) =>
  legal.filter((action) => !action.startsWith("discard")).flatMap((action) => [...cardsOf(action)]);
