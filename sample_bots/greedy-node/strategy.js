// How the bot plays: it takes every pile and lays whatever it can.
// Messages are those of proto/handfoot/v1/bot.proto, with fields in camelCase and enums as strings.

const EAGER = new Set([
  "ACTION_KIND_TAKE",
  "ACTION_KIND_MELD",
  "ACTION_KIND_ADD",
  "ACTION_KIND_RED",
  "ACTION_KIND_YES",
]);
const KEEP_CLEAN_FROM = 4; // the smallest meld that may become a clean canasta

// The values of the parameters that bot.toml declares.
const params = JSON.parse(process.env.HANDFOOT_PARAMS || "{}");
const TAKE_FROM = params.take_from ?? 0; // the smallest pile that it takes

/** Plays one seat of one game. Keep what you want to remember here. */
export class Strategy {
  /** Called off the clock, with the rules, your seat and a seed. */
  constructor(start) {
    this.start = start;
  }

  /**
   * Lists what the referee may play after `act`'s action without asking again, which saves time.
   * `act` does not see those decisions. Remove this method to make every decision in `act`.
   */
  followUps() {
    if (this.start.rules.outClean > 0) return []; // `act` chooses where each wild goes
    return [...EAGER].map((kind) => ({ kind }));
  }

  /** Chooses one of the question's legal actions. It may be async. */
  act({ view, legal }) {
    const startsTurn = legal[0].kind === "ACTION_KIND_DRAW";
    const onOffer = Math.min(view.pile.length, this.start.rules.takeCards || Infinity);
    if (startsTurn && onOffer < TAKE_FROM) return legal[0];

    const eager = legal.find((action) => EAGER.has(action.kind) && !this.spoilsNeededCanasta(view, action));
    if (eager) return eager;

    const discards = legal.filter((action) => action.kind === "ACTION_KIND_DISCARD");
    if (discards.length === 0) return legal[0]; // a draw, or a card that it has to lay

    // The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
    const held = (action) => view.hand.filter((card) => card === action.card).length;
    return discards.reduce((best, action) => (held(action) <= held(best) ? action : best));
  }

  /** Whether it adds a wild to a clean meld, while the team needs a clean canasta to go out. */
  spoilsNeededCanasta(view, action) {
    if (action.kind !== "ACTION_KIND_ADD" || action.wild === "CARD_UNSPECIFIED") return false;
    const { melds, canastas } = view.teams[view.seat % 2];
    const isClean = (meld) => meld.twos + meld.jokers === 0;
    if (canastas.filter(isClean).length >= this.start.rules.outClean) return false;
    const meld = melds.find(({ rank }) => rank === action.card);
    return isClean(meld) && meld.naturals >= KEEP_CLEAN_FROM;
  }
}
