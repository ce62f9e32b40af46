// This module shows a game that is being watched or replayed: the table, the chart, the log and the review.

import { drawChart } from "./chart.js";
import { byId, gamesRoot, html, withData } from "./elements.js";
import { drawTable } from "./card_table.js";
import { extendLog, line, markInLog } from "./log.js";
import { Player } from "./player.js";
import { drawReview, liveReview, remarksAt, reviewUntil } from "./review.js";
import { drawScores } from "./scores.js";

export class Viewer {
  player = new Player();
  game = 0;
  /** The seat whose view is shown, or null for all that this visitor may see. */
  seat = null;
  review = { chances: null, turningPoints: [], mistakes: [] };
  onChange = () => {};
  #moveCursor = () => {};
  #hidesSpoilers = false;
  /** The furthest step of this game that has been shown. */
  #furthest = 0;

  constructor() {
    this.player.onSeek = (milliseconds) => this.#drawStep(milliseconds);
    this.player.onPlayOrPause = () => {
      byId("game-view").classList.toggle("is-playing", this.player.isPlaying);
      byId("caption").ariaLive = this.player.isPlaying ? "off" : "polite";
      this.onChange();
    };
    addEventListener("resize", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(byId("card-table"));
  }

  get hidesSpoilers() {
    return this.#hidesSpoilers;
  }

  /** Without spoilers, the page looks as if the game had been played only as far as it has been watched. */
  set hidesSpoilers(hides) {
    [this.#hidesSpoilers, this.#furthest] = [hides, this.player.step];
    byId("spoilers").textContent = hides ? "Show spoilers" : "Hide spoilers";
    byId("log").replaceChildren();
    if (this.player.frames.length) this.#drawGame();
  }

  /** Return the query with which the server is asked for this view. */
  get query() {
    return this.seat === null ? "" : `?seat=${this.seat}`;
  }

  /** Return the query that opens the page with this view. */
  get pageQuery() {
    return this.query + (this.#hidesSpoilers ? `${this.query ? "&" : "?"}spoilers=off` : "");
  }

  link(step = this.player.step) {
    const isFile = Boolean(byId("embedded"));
    return `${isFile ? location.pathname : `${gamesRoot}/games/${this.game}`}${this.pageQuery}#step=${step}`;
  }

  /** Show a game's frames from step `start` on. The frames before it are kept. */
  load(game, changes, start = 0) {
    if (game !== this.game) this.#furthest = this.player.step = 0;
    this.game = game;
    this.player.load(changes, start);
    byId("game-view").hidden = false;
    if (!start) {
      byId("log").replaceChildren();
      this.#offerSeats();
    }
    this.review = liveReview(this.player.frames);
    this.#drawGame();
  }

  updateReview(parts) {
    this.review = { ...this.review, ...parts };
    this.#drawGame();
  }

  redraw() {
    if (!this.player.frames.length) return;
    this.#drawChart();
    this.#drawStep(0);
  }

  /** Return the frames that the chart, the log and the review may tell of. */
  get #told() {
    const { frames } = this.player;
    return this.#hidesSpoilers ? frames.slice(0, this.#furthest + 1) : frames;
  }

  get #toldReview() {
    return reviewUntil(this.review, this.#told.length - 1);
  }

  #drawGame() {
    const [frames, link] = [this.#told, (step) => this.link(step)];
    byId("scrubber").max = frames.length - 1;
    extendLog(frames, link);
    drawReview(frames, this.#toldReview, link);
    this.#announceForfeit();
    this.#drawChart();
    this.#drawPosition();
  }

  #drawStep(milliseconds) {
    const { frames, step } = this.player;
    if (step > this.#furthest) {
      this.#furthest = step;
      if (this.#hidesSpoilers) this.#drawGame();
    }
    const remarks = remarksAt(frames, this.#toldReview, step);
    drawTable(frames, step, { milliseconds, seat: this.seat, remarks });
    drawScores(frames, step);
    markInLog(step);
    this.#drawPosition();
    this.onChange();
  }

  #drawChart() {
    const kind = byId("chart-kind");
    const hasChances = Boolean(this.review.chances);
    kind.options[0].disabled = !hasChances;
    kind.value = hasChances ? (kind.dataset.chosen ?? "chance") : "score";
    this.#moveCursor = drawChart(this.#told, this.#toldReview, kind.value === "chance");
  }

  #drawPosition() {
    const { frames, step, last } = this.player;
    byId("scrubber").value = step;
    const { round, rounds } = frames[step];
    byId("where").replaceChildren(
      `Round ${round + 1} of ${rounds} · step ${step}`,
      this.#hidesSpoilers ? "" : html("span", "wide", ` of ${last}`),
    );
    this.#moveCursor(step);
  }

  #offerSeats() {
    const [first] = this.player.frames;
    const seats = [...Array(first.players).keys()];
    const picker = byId("seat");
    picker.hidden =
      "fixed" in picker.dataset || seats.every((seat) => first[`seat${seat}`].hand.includes("?"));
    picker.replaceChildren(
      new Option("All hands", ""),
      ...seats.map((seat) => new Option(`Seat ${seat}: ${first[`seat${seat}`].name}`, seat)),
    );
    picker.value = this.seat ?? "";
  }

  #announceForfeit() {
    const frames = this.#told;
    const last = frames.length - 1;
    const fault = frames[last].lines.find(([, tone]) => tone === "fault");
    byId("forfeit").hidden = !fault;
    if (!fault) return;
    const link = Object.assign(withData(html("a", "", "Go there"), { step: last }), {
      href: this.link(last),
    });
    byId("forfeit-text").replaceChildren(line(fault), link);
  }
}
