// This module lets a person take a turn: it keeps the selection of cards, and offers the moves that fit it.

import { cardName, isWild, pluralName, spread } from "../cards.js";
import { byId, html, quantity, withData } from "../elements.js";

const button = (text, data, className = "") => withData(html("button", className, text), data);
const move = (text, action, className) => button(text, { do: "move", action }, className);

export class Turn {
  /** The person's hand, with a button for each card. */
  element = Object.assign(html("div", "own-hand"), { role: "group", ariaLabel: "Your hand" });
  /** The server's question, or null while the person has nothing to decide. */
  question = null;
  /** The server's word on the selection: the ranks of the melds that take it, and "" if it needs no choice. */
  targets = [];
  #frame = null;
  #seat = 0;

  get cards() {
    return [...this.element.children];
  }

  get selected() {
    return this.cards
      .filter((card) => card.ariaPressed === "true")
      .map((card) => card.dataset.card)
      .join("");
  }

  allows(action) {
    return Boolean(this.question?.legal.includes(action));
  }

  /** Show the hand of `seat` in `frame`. The selection is kept while the hand stays the same. */
  update(frame, before, seat, question) {
    const { hand } = frame[`seat${seat}`];
    const hasChanged = hand !== this.cards.map((card) => card.dataset.card).join("");
    [this.#frame, this.#seat, this.question] = [frame, seat, question];
    if (hasChanged) this.element.replaceChildren(...spread(hand, before[`seat${seat}`].hand, "button"));
    const layable = question?.layable ?? [];
    this.cards.forEach((card, index) => {
      Object.assign(withData(card, { do: "select" }), {
        ariaLabel: cardName(card.dataset.card),
        tabIndex: index ? -1 : 0,
      });
      card.ariaPressed ??= "false";
      card.classList.toggle("layable", layable.includes(card.dataset.card));
    });
  }

  toggle(card) {
    card.ariaPressed = String(card.ariaPressed !== "true");
  }

  /** Select exactly these cards. */
  select(faces) {
    const wanted = [...faces];
    for (const card of this.cards) {
      const index = wanted.indexOf(card.dataset.card);
      card.ariaPressed = String(index >= 0);
      if (index >= 0) wanted.splice(index, 1);
    }
  }

  /** Select one more card of these kinds. If all are selected, unselect them. */
  selectAnother(faces) {
    const cards = this.cards.filter((card) => faces.includes(card.dataset.card));
    const next = cards.find((card) => card.ariaPressed !== "true");
    for (const card of next ? [next] : cards) this.toggle(card);
  }

  /** Return whether the selection can be laid, on the meld of `rank` if that is given. */
  canLay(rank = "") {
    return Boolean(this.question && this.selected) && this.targets.includes(rank);
  }

  /** Return the prompt and the buttons for the current question and selection. */
  choices() {
    const { question, selected } = this;
    if (this.allows("yes")) {
      const prompt = `Your partner asks: may I close the ${pluralName(question.about)}?`;
      return [prompt, move("Yes", "yes"), move("No", "no")];
    }
    if (this.allows("draw")) {
      const [{ takes }, { pile }] = [question, this.#frame];
      const take =
        takes < pile.length
          ? `Take ${takes} of ${pile.length} cards`
          : `Take the pile (${quantity(takes, "card")})`;
      return ["Your turn. Draw, or take from the pile.", move("Draw", "draw"), move(take, "take")];
    }
    const { toOpen, points } = this.#frame[`team${this.#seat % 2}`];
    let prompt = question.layable.length
      ? "Lay any marked cards, then discard one."
      : "Select a card to discard.";
    if (toOpen !== null && points) prompt = `Lay ${toOpen - points} more points to open.`;
    else if (toOpen !== null) prompt += ` Opening needs ${toOpen} points.`;
    const onlyWilds = selected && [...selected].every(isWild);
    const targets = onlyWilds ? this.targets.filter(Boolean) : [];
    return [
      prompt,
      ...targets.map((rank) => button(`On ${pluralName(rank)}`, { do: "lay", rank })),
      !targets.length && button("Lay", { do: "lay" }, this.canLay() ? "" : "plain"),
      button("Discard", { do: "discard" }, this.allows(`discard ${selected}`) ? "" : "plain"),
      ...question.legal
        .filter((action) => action.startsWith("ask"))
        .map((action) => move(`Ask to close ${pluralName(action.at(-1))}`, action, "plain")),
    ].filter(Boolean);
  }

  /** Mark the places on the table where a click makes a move. */
  markTargets() {
    const mark = (element, isTarget, data) => {
      element.classList.toggle("target", isTarget);
      withData(element, data);
    };
    const isDrawing = this.allows("draw");
    const isDiscarding = Boolean(this.question) && !isDrawing && this.selected.length === 1;
    const pile = byId("pile").firstChild;
    if (this.question) mark(byId("stock").firstChild, isDrawing, { do: "move", action: "draw" });
    if (isDrawing) mark(pile, this.allows("take"), { do: "move", action: "take" });
    else if (isDiscarding) mark(pile, this.allows(`discard ${this.selected}`), { do: "discard" });
    else mark(pile, false, { do: pile.dataset.cards ? "inspect" : "discard" });
    for (const meld of byId(`team${this.#seat % 2}`).querySelectorAll(".meld")) {
      const rank = meld.dataset.cards[0];
      mark(meld, this.canLay(rank), { do: this.question && this.selected ? "lay" : "inspect", rank });
    }
    for (const canasta of byId(`team${this.#seat % 2}`).querySelectorAll(".canasta, .canastas")) {
      const isRed = Boolean(this.question) && this.selected === "R";
      const hasRoom =
        canasta.matches(".clean") && (canasta.matches(".canastas") || !canasta.dataset.cards.includes("R"));
      mark(canasta, isRed && hasRoom && this.allows("red"), { do: isRed ? "lay" : "inspect" });
    }
  }
}
