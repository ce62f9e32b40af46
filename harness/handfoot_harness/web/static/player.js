// One game's frames, the step on show, and playing through them.

import { drawChart } from "./chart.js";
import { byId, root } from "./elements.js";
import { drawFelt, drawScores } from "./felt.js";
import { extendLog, markInLog } from "./log.js";

const STEP_MILLISECONDS = 700;

export class Player {
  frames = [];
  step = 0;
  game = 0;
  isPlaying = false;
  /** More frames may come. */
  isLive = false;
  onSeek = () => {};
  onEnd = () => {};
  #timer = 0;
  #moveCursor = () => {};

  constructor() {
    new ResizeObserver(() => this.#chart()).observe(byId("chart"));
  }

  get last() {
    return this.frames.length - 1;
  }

  get #pause() {
    return STEP_MILLISECONDS / Number(byId("speed").value);
  }

  link(step = this.step) {
    return `${root}/games/${this.game}${location.search}#step=${step}`;
  }

  clear(game) {
    Object.assign(this, { game, frames: [], step: 0 });
    byId("log").replaceChildren();
  }

  /** The server sends only what each frame changes. */
  add(changes) {
    for (const change of changes) this.frames.push({ ...this.frames.at(-1), ...change });
    byId("message").hidden = true;
    byId("room").hidden = false;
    byId("scrubber").max = this.last;
    extendLog(this.frames, (step) => this.link(step));
    this.#chart();
    this.#where();
  }

  seek(wanted) {
    if (!this.frames.length) return;
    const step = Math.max(0, Math.min(wanted, this.last));
    const flight = step === this.step + 1 ? Math.min(0.6 * this.#pause, 280) : 0;
    this.step = step;
    drawFelt(this.frames[step], this.frames[step - 1], flight);
    drawScores(this.frames[step]);
    markInLog(step);
    this.#moveCursor(step);
    this.#where();
    this.onSeek();
  }

  /** The nearest step in that direction whose frame passes `test`. */
  find(direction, test) {
    for (let step = this.step + direction; this.frames[step]; step += direction) {
      if (test(this.frames[step])) return step;
    }
    return null;
  }

  play(isPlaying = true) {
    this.isPlaying = isPlaying;
    byId("room").classList.toggle("is-playing", isPlaying);
    byId("caption").ariaLive = isPlaying ? "off" : "polite";
    clearTimeout(this.#timer);
    this.#timer = isPlaying ? setTimeout(() => this.#advance(), this.#pause) : 0;
  }

  /** For when frames have come, or the last has: a player that was waiting goes on at once. */
  wake() {
    if (this.isPlaying && !this.#timer) this.#advance();
  }

  #advance() {
    this.#timer = 0;
    if (this.step < this.last) {
      this.seek(this.step + 1);
      this.play();
    } else if (!this.isLive) {
      this.play(false);
      this.onEnd();
    }
  }

  #chart() {
    if (!this.frames.length) return;
    this.#moveCursor = drawChart(this.frames);
    this.#moveCursor(this.step);
  }

  #where() {
    const { round, rounds } = this.frames[this.step];
    byId("scrubber").value = this.step;
    byId("where").textContent = `Round ${round + 1} of ${rounds} · step ${this.step} of ${this.last}`;
  }
}
