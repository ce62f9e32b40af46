// How the bot plays: it takes every pile and lays whatever it can.
// Messages are those of proto/handfoot/v1/bot.proto, with fields in camelCase and enums as strings.

const EAGER = new Set([
  "ACTION_KIND_TAKE",
  "ACTION_KIND_MELD",
  "ACTION_KIND_ADD",
  "ACTION_KIND_RED",
  "ACTION_KIND_YES",
]);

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
    return [...EAGER].map((kind) => ({ kind }));
  }

  /** Chooses one of the question's legal actions. It may be async. */
  act({ view, legal }) {
    const startsTurn = legal[0].kind === "ACTION_KIND_DRAW";
    if (startsTurn && view.pile.length < TAKE_FROM) return legal[0];

    const eager = legal.find((action) => EAGER.has(action.kind));
    if (eager) return eager;

    const discards = legal.filter((action) => action.kind === "ACTION_KIND_DISCARD");
    if (discards.length === 0) return legal[0]; // draw

    // The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
    const held = (action) => view.hand.filter((card) => card === action.card).length;
    return discards.reduce((best, action) => (held(action) <= held(best) ? action : best));
  }
}
