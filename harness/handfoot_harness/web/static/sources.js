// This module loads games into the viewer: from the store, from the page itself, or from a table in play.
// It tells the model in following.js what happens, and makes the page and the subscription agree with it.

import { byId, gamesRoot, html, root, showMessage } from "./elements.js";
import { Following } from "./following.js";
import { subscribe, unsubscribe } from "./stream.js";

const BUSY_RETRY_MILLISECONDS = 10_000;
const RESULT_MILLISECONDS = 4000;
/** A replay in one file has the server's answers in the page. */
const embedded = byId("embedded") && JSON.parse(byId("embedded").textContent);

async function request(game, name) {
  if (embedded) return new Response(JSON.stringify(embedded[name]));
  return fetch(`${gamesRoot}/games/${game}/${name}`);
}

/** Return a stored game's details and frames, or null. It has no frames if it cannot be replayed. */
async function fetchStored(game, query) {
  try {
    const response = await request(game, "details");
    if (!response.ok) return null;
    const frames = await request(game, `frames${query}`);
    return { details: await response.json(), changes: frames.status === 500 ? null : await frames.json() };
  } catch {
    return null;
  }
}

function showDetails({ name, remark = "", faultOutput = "" }) {
  byId("title").textContent = `Game ${name}`;
  Object.assign(byId("remark"), { textContent: remark, hidden: !remark });
  byId("fault-output").textContent = faultOutput;
  byId("show-output").hidden = !faultOutput;
}

export class Sources {
  #viewer;
  /** Counts the changes of game and of seat, so that a late answer about an earlier one can be ignored. */
  #opened = 0;
  #subscribed = "";
  #isLoading = false;
  #nextGameTimer = 0;

  constructor(viewer, options) {
    this.#viewer = viewer;
    this.following = new Following(options);
  }

  /** Show a game, whether it is stored or in play. With `game` 0, show any game in play. */
  open(game, step) {
    this.following.open(game, step);
    this.#opened++;
    this.update();
    if (game) this.#tryStore(false);
  }

  nextGame() {
    this.following.next();
    this.#viewer.player.play();
    this.open(0, null);
  }

  /** Make the page and the subscription agree with the model. Call this after every change. */
  update() {
    const [{ following }, { player }] = [this, this.#viewer];
    const { notice, subscription, run } = following;
    player.waitsAtEnd = following.waitsAtEnd;
    const tag = following.tag(player);
    const className = `tag ${tag === "live" ? "playing" : ""}`;
    Object.assign(byId("live"), { textContent: tag, hidden: !tag, className });
    byId("next-game")?.toggleAttribute("hidden", !following.isSpectator);
    const games = Object.assign(html("a", "", "See its games"), { href: `${root}/games` });
    if (notice || player.frames.length) showMessage(notice, ...(run === "finished" ? [" ", games] : []));

    if (following.isDone(player))
      this.#nextGameTimer ||= setTimeout(() => this.nextGame(), RESULT_MILLISECONDS);
    else this.#nextGameTimer = clearTimeout(this.#nextGameTimer);

    const wanted = `${subscription} ${this.#opened}`;
    if (wanted === this.#subscribed) return;
    this.#subscribed = wanted;
    if (subscription) this.#subscribe(subscription);
    else unsubscribe();
  }

  #subscribe(subscription) {
    const [{ following }, viewer] = [this, this.#viewer];
    const record = (change) => {
      Object.assign(following, change);
      this.update();
    };
    subscribe(`${root}/live/${subscription}`, () => ({ ...following.query, seat: viewer.seat ?? "" }), {
      status: (run) => record({ run }),
      error: () => record({ run: "offline" }),
      frames: (batch) => {
        const ready = following.receive(batch, viewer.player.step);
        if (ready && !ready.start) showDetails(batch);
        if (ready) this.#show(ready.changes, ready.start, ready.step);
        this.update();
      },
      end: (problem) => {
        record({ problem });
        if (following.game && !this.#isLoading) this.#tryStore(true);
      },
    });
  }

  /** Load frames into the viewer. Without a `step`, it stays where it is. */
  #show(changes, start, step) {
    const { player } = this.#viewer;
    this.#viewer.load(this.following.game, changes, start);
    player.waitsAtEnd = this.following.waitsAtEnd;
    if (!start) player.seek(step ?? player.step);
    if (step === undefined) player.wake();
    else player.play(player.isPlaying); // the first step gets its full time
  }

  async #tryStore(tableHasEnded) {
    const [{ following }, opened] = [this, this.#opened];
    this.#isLoading = true;
    const found = await fetchStored(following.game, this.#viewer.query);
    this.#isLoading = false;
    if (opened !== this.#opened) return;
    if (!found) following.notStored(tableHasEnded);
    else if (found.changes) {
      showDetails(found.details);
      this.#show(found.changes, 0, following.stored());
      this.#loadReview(found.details);
    } else {
      following.stored();
      following.problem = "This game is stored, but cannot be replayed. The server's log has the cause.";
    }
    this.update();
  }

  async #loadReview({ hasChances, hasMistakes }) {
    if (!hasChances) return;
    const [viewer, opened] = [this.#viewer, this.#opened];
    const waiting = "Working it out…";
    const failed = "The server cannot work this out just now.";
    // A league may be too busy, and is then asked again later.
    const load = async (name, failure) => {
      if (opened !== this.#opened) return;
      const response = await request(viewer.game, name).catch(() => null);
      const parts = response?.ok ? await response.json() : failure;
      if (opened !== this.#opened) return;
      viewer.updateReview(parts);
      viewer.redraw();
      if (response?.status === 429) setTimeout(load, BUSY_RETRY_MILLISECONDS, name, failure);
    };
    viewer.updateReview({ whyNoChances: waiting, aboutMistakes: hasMistakes && waiting });
    await load("chances", { whyNoChances: failed });
    if (hasMistakes) await load(`mistakes${viewer.query}`, { aboutMistakes: failed });
  }
}
