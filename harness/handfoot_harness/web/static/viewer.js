// This module shows a game that is being watched or replayed: the table, the chart, the log and the review.

import { drawChart } from "./chart.js";
import { byId, html, root, withData } from "./elements.js";
import { drawTable } from "./card_table.js";
import { extendLog, line, markInLog } from "./log.js";
import { Player } from "./player.js";
import { drawReview, liveReview, remarksAt } from "./review.js";
import { drawScores } from "./scores.js";

export class Viewer {
  player = new Player();
  game = 0;
  /** The seat whose view is shown, or null for all that this visitor may see. */
  seat = null;
  review = { chances: null, turningPoints: [], mistakes: [] };
  onChange = () => {};
  #moveCursor = () => {};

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

  get query() {
    return this.seat === null ? "" : `?seat=${this.seat}`;
  }

  link(step = this.player.step) {
    const isFile = Boolean(byId("embedded"));
    return `${isFile ? location.pathname : `${root}/games/${this.game}`}${this.query}#step=${step}`;
  }

  /** Show a game's frames from step `start` on. The frames before it are kept. */
  load(game, changes, start = 0) {
    this.game = game;
    this.player.load(changes, start);
    const { frames, last } = this.player;
    if (!start) byId("log").replaceChildren();
    byId("game-view").hidden = false;
    byId("scrubber").max = last;
    extendLog(frames, (step) => this.link(step));
    if (!start) this.#offerSeats();
    this.#announceForfeit();
    this.updateReview(
      { whyNoChances: "The chances depend on hidden cards, so they are shown later.", ...liveReview(frames) },
      true,
    );
  }

  updateReview(parts, isComplete = false) {
    this.review = isComplete ? parts : { ...this.review, ...parts };
    drawReview(this.player.frames, this.review, (step) => this.link(step));
    this.#drawChart();
    this.#drawPosition();
  }

  redraw() {
    if (!this.player.frames.length) return;
    this.#drawChart();
    this.#drawStep(0);
  }

  #drawStep(milliseconds) {
    const { frames, step } = this.player;
    drawTable(frames, step, { milliseconds, seat: this.seat, remarks: remarksAt(frames, this.review, step) });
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
    this.#moveCursor = drawChart(this.player.frames, this.review, kind.value === "chance");
  }

  #drawPosition() {
    const { frames, step, last } = this.player;
    byId("scrubber").value = step;
    const { round, rounds } = frames[step];
    byId("where").replaceChildren(
      `Round ${round + 1} of ${rounds} · step ${step}`,
      html("span", "wide", ` of ${last}`),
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
    const { frames, last } = this.player;
    const fault = frames[last].lines.find(([, tone]) => tone === "fault");
    byId("forfeit").hidden = !fault;
    if (!fault) return;
    const link = Object.assign(withData(html("a", "", "Go there"), { step: last }), {
      href: this.link(last),
    });
    byId("forfeit-text").replaceChildren(line(fault), link);
  }
}
