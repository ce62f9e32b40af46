// This module lets a person take a turn: it keeps the selection of cards, and offers the moves that fit it.

import { cardName, pluralName, spread } from "../cards.js";
import { byId, html, quantity, withData } from "../elements.js";

/** Describe a button. `data` becomes its `data-` attributes, of which `final` is for final_controls.js. */
export const choice = (text, data, isOffered = true) => ({ text, data, isOffered });
const move = (text, action, isOffered) => choice(text, { do: "move", action, final: action }, isOffered);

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
    const hasChanged = seat !== this.#seat || hand !== this.cards.map((card) => card.dataset.card).join("");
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

  /** Return the prompt, the two main buttons and any rarer ones, for the question and the selection. */
  choices() {
    const { question, selected } = this;
    if (this.allows("yes")) {
      const prompt = `Your partner asks: may I close the ${pluralName(question.about)}?`;
      return { prompt, main: [move("Yes", "yes"), move("No", "no")] };
    }
    if (this.allows("draw")) {
      const [{ takes }, { pile }] = [question, this.#frame];
      let take = takes ? `Take the pile (${quantity(takes, "card")})` : "Take the pile";
      if (takes && takes < pile.length) take = `Take ${takes} of ${pile.length} cards`;
      return {
        prompt: takes ? "Your turn. Draw, or take from the pile." : "Your turn. Draw from the stock.",
        main: [move("Draw", "draw"), move(take, "take", takes > 0)],
      };
    }
    const { toOpen, points } = this.#frame[`team${this.#seat % 2}`];
    let prompt = question.layable.length
      ? "Lay any marked cards, then discard one."
      : "Select a card to discard.";
    if (toOpen !== null && points) prompt = `Lay ${toOpen - points} more points to open.`;
    else if (toOpen !== null) prompt += ` Opening needs ${toOpen} points.`;
    const targets = selected && !this.canLay() ? this.targets : [];
    const asks = question.legal.filter((action) => action.startsWith("ask") && !targets.length);
    return {
      prompt: targets.length ? "Where?" : prompt,
      main: [
        choice("Lay", { do: "lay", final: "lay" }, this.canLay()),
        choice("Discard", { do: "discard", final: "discard" }, this.allows(`discard ${selected}`)),
      ],
      extras: [
        ...targets.map((rank) => choice(`On ${pluralName(rank)}`, { do: "lay", rank, ...this.#final(rank) })),
        ...asks.map((action) => move(`Ask to close ${pluralName(action.at(-1))}`, action, false)),
      ],
    };
  }

  /** Return the mark of a final control if laying the selection may show a hidden card, or go out. */
  #final(rank) {
    const { selected, cards } = this;
    return selected && (selected.length === cards.length || this.#frame.due) ? { final: `lay ${rank}` } : {};
  }

  /** Mark the places on the table where a click makes a move. The pile only ever shows its cards. */
  markTargets() {
    const mark = (element, isTarget, data) => {
      element.classList.toggle("target", isTarget);
      delete element.dataset.final;
      withData(element, data);
    };
    const draw = { do: "move", action: "draw", final: "draw" };
    if (this.question) mark(byId("stock").firstChild, this.allows("draw"), draw);
    const isLaying = this.question && this.selected;
    for (const meld of byId(`team${this.#seat % 2}`).querySelectorAll(".meld")) {
      const rank = meld.dataset.cards[0];
      mark(meld, this.canLay(rank), isLaying ? { do: "lay", rank, ...this.#final(rank) } : { do: "inspect" });
    }
    for (const canasta of byId(`team${this.#seat % 2}`).querySelectorAll(".canasta, .canastas")) {
      const isRed = Boolean(this.question) && this.selected === "R";
      const hasRoom =
        canasta.matches(".clean") && (canasta.matches(".canastas") || !canasta.dataset.cards.includes("R"));
      mark(
        canasta,
        isRed && hasRoom && this.allows("red"),
        isRed ? { do: "lay", ...this.#final("R") } : { do: "inspect" },
      );
    }
  }
}
