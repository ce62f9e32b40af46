// This module holds one game's frames and the step on show, and plays through them.

const STEP_MILLISECONDS = 700;
const MAX_ANIMATION_MILLISECONDS = 280;

export class Player {
  frames = [];
  step = 0;
  speed = 1;
  isPlaying = false;
  /** Whether it keeps playing at the last frame, because more frames or another game may follow. */
  waitsAtEnd = false;
  /** Called to draw the current step, with the time that its cards may take to move. */
  onSeek = () => {};
  onPlayOrPause = () => {};
  #timer = 0;

  get last() {
    return this.frames.length - 1;
  }

  get #interval() {
    return STEP_MILLISECONDS / this.speed;
  }

  /** Replace the frames from step `start` on. The server sends only the parts that each frame changes. */
  load(changes, start = 0) {
    this.frames.length = start;
    for (const change of changes) this.frames.push({ ...this.frames.at(-1), ...change });
    this.step = Math.min(this.step, this.last);
  }

  seek(wanted) {
    if (!this.frames.length) return;
    const step = Math.max(0, Math.min(wanted, this.last));
    const isNext = step === this.step + 1;
    this.step = step;
    this.onSeek(isNext ? Math.min(0.6 * this.#interval, MAX_ANIMATION_MILLISECONDS) : 0);
  }

  /** Return the nearest step in a direction for which `test(frame, step)` is true, or null. */
  find(direction, test) {
    for (let step = this.step + direction; this.frames[step]; step += direction) {
      if (test(this.frames[step], step)) return step;
    }
    return null;
  }

  play(isPlaying = true) {
    const hasChanged = isPlaying !== this.isPlaying;
    this.isPlaying = isPlaying;
    clearTimeout(this.#timer);
    this.#timer = isPlaying ? setTimeout(() => this.#advance(), this.#interval) : 0;
    if (hasChanged) this.onPlayOrPause();
  }

  /** Continue at once if the player was waiting. Call this after frames arrive, or when no more will. */
  wake() {
    if (this.isPlaying && !this.#timer) this.#advance();
  }

  #advance() {
    this.#timer = 0;
    if (this.step < this.last) {
      this.seek(this.step + 1);
      this.play(this.isPlaying);
    } else if (!this.waitsAtEnd) this.play(false);
  }
}
