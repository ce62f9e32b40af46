// This module is the model of what a card table's page follows. It touches neither the page nor the network.
//
// The methods record what has happened. The rest is derived from that: what to subscribe to, what to tell the
// visitor, and when to move on to another game.

/** A table that is more steps than this behind its game is not called live. */
const MAX_LIVE_DELAY = 30;

export class Following {
  /** The game's number, or 0 while any game except `previous` will do. */
  game = 0;
  previous = 0;
  /**
   * What is known of the game: "loading" from the store, "waiting" for its table, "inPlay", "interrupted",
   * "absent" from both, "over" but not stored yet, or "stored".
   */
  stage = "loading";
  /** The server's word on the run, which is "playing", "stopped" or "finished", or else "offline". */
  run = "playing";
  problem = "";
  /** Identifies the frames that have arrived from the table. The server then sends only later ones. */
  version = "";
  /** The step at which to open the game: null for the server's choice, and undefined once it is open. */
  openAt = null;
  #changes = [];
  #shown = 0;
  #pastFrames = 0;

  /**
   * A spectator came for games in play. With `movesOn`, another game follows each that ends.
   * With `isExpected`, the game is known to be waiting for its turn.
   */
  constructor({ isSpectator, movesOn, isExpected = false }) {
    Object.assign(this, { isSpectator, movesOn, isExpected });
  }

  /** Start anew with a game. The store is asked first, unless any game will do. */
  open(game, step = null) {
    Object.assign(this, {
      game,
      openAt: step,
      stage: game ? "loading" : "waiting",
      version: "",
      problem: "",
    });
  }

  next() {
    Object.assign(this, { previous: this.game || this.previous, movesOn: true });
    this.open(0);
  }

  /**
   * Take in frames from the table. Return what to load into a viewer that is at `step`, or null.
   *
   * A new version arrives from its first frame again, in pieces. Those are kept back until they reach the
   * viewer's step, or the table would jump back.
   */
  receive({ game, version, frames, firstStep, pastFrames }, step) {
    if (version !== this.version) [this.#changes, this.#shown] = [[], 0];
    Object.assign(this, { game, version, problem: "" });
    this.#pastFrames = pastFrames;
    this.#changes.push(...frames);
    if (this.openAt === null) this.openAt = firstStep;
    const isOver = Boolean(this.#changes.at(-1).result);
    this.stage = isOver ? "over" : "inPlay";
    const needed = Math.min((this.openAt ?? step) + 1, pastFrames || Infinity);
    if (!this.#shown && !isOver && this.#changes.length < needed) return null;
    const [start, { openAt }] = [this.#shown, this];
    [this.#shown, this.openAt] = [this.#changes.length, undefined];
    return { start, changes: this.#changes.slice(start), step: openAt };
  }

  /** Record that the store has the game. Return the step to go to, or undefined to stay. */
  stored() {
    const { openAt } = this;
    Object.assign(this, { stage: "stored", openAt: undefined, problem: "" });
    return openAt === null ? 0 : openAt;
  }

  /** Record that the store lacks the game. `tableHasEnded` if its table sends no more frames either. */
  notStored(tableHasEnded) {
    if (this.stage === "loading") this.stage = "waiting";
    if (!tableHasEnded || !this.game || this.stage === "over" || this.problem) return;
    if (this.movesOn && this.run === "playing") this.next();
    else this.stage = this.version ? "interrupted" : "absent";
  }

  /** Return what the page must be subscribed to: "events" for frames, the run's "status", or null. */
  get subscription() {
    if (this.stage === "loading") return null;
    if (this.stage === "stored") return this.isSpectator ? "status" : null;
    return "events";
  }

  /** Return the parameters with which to ask for frames. */
  get query() {
    const { game, previous, version } = this;
    return { game, skip: game ? 0 : previous, version, start: version ? this.#changes.length : 0 };
  }

  get isFinished() {
    return this.stage === "over" || this.stage === "stored";
  }

  /** Return whether playing waits at the last frame, instead of pausing there. */
  get waitsAtEnd() {
    return this.movesOn || !this.isFinished;
  }

  /** Return whether it is time for another game, given the viewer's player. */
  isDone({ isPlaying, step, last }) {
    return this.movesOn && this.isFinished && isPlaying && step === last;
  }

  /** Return the word for how the table relates to the game: "live", "delayed", "paused", "replay" or "". */
  tag({ isPlaying, step, last }) {
    if (!this.isSpectator) return "";
    if (this.isFinished || (this.stage === "inPlay" && !this.#pastFrames)) return "replay";
    if (this.stage !== "inPlay" || this.run !== "playing") return "";
    if (!isPlaying) return "paused";
    return last - step > MAX_LIVE_DELAY ? "delayed" : "live";
  }

  /** Return what the visitor must be told, or "". */
  get notice() {
    const { game, stage, run } = this;
    if (run === "offline")
      return "The server does not answer. This page will continue when it is back at this address.";
    if (this.problem) return this.problem;
    if (run === "stopped")
      return this.isFinished
        ? "The run has stopped. This is a replay of a game that it had finished."
        : "The run has stopped. This page will continue when you resume it.";
    if (run === "finished" && stage === "absent") return "The run has finished, and has no such game.";
    if (run === "finished" && this.movesOn) return "The run has finished.";
    if (stage === "interrupted") return "This game was interrupted. It will show here if it is played again.";
    if (stage === "absent" && this.isExpected) return "This game will show here when its turn comes.";
    if (stage === "absent") return "No game with this number is stored or in play.";
    if (stage === "waiting") return game ? "Waiting for the game…" : "Waiting for the next game…";
    return "";
  }
}
