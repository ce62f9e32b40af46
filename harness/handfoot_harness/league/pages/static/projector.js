// This module runs the organiser's view of a final: it opens the chosen games, and uncovers the standings.

import { byId, gamesRoot, html, withData } from "../elements.js";
import { sources, viewer } from "../replay_page.js";

const places = [...byId("places").children];
const storageKey = `uncovered ${gamesRoot}`;

function showSlide(id) {
  for (const slide of document.querySelectorAll(".slide")) slide.close();
  viewer.player.play(false);
  byId(id)?.showModal();
  byId(id)?.focus();
  if (id === "podium") uncover(0);
}

/** Uncover the next place from the bottom, or with `by` -1 cover the last one again. */
function uncover(by) {
  const count = Math.max(0, Math.min(Number(sessionStorage[storageKey] ?? 0) + by, places.length));
  sessionStorage[storageKey] = count;
  places.forEach((place, index) => {
    const isCovered = index < places.length - count;
    place.classList.toggle("covered", isCovered);
    // Bots with equal ratings share a rank, which would give away the places above them.
    place.firstElementChild.textContent = isCovered ? index + 1 : place.dataset.rank;
  });
  byId("uncover").disabled = count === places.length;
  places.at(-Math.max(count, 1)).scrollIntoView({ block: "center" });
  byId("podium").focus();
}

async function listPairing() {
  const query = new URLSearchParams(new FormData(byId("pairing")));
  const games = await (await fetch(`${gamesRoot}/pairing?${query}`)).json();
  byId("pairing-games").replaceChildren(
    ...games.map(({ id, number }) => withData(html("button", "plain", `Game ${number}`), { game: id })),
  );
}

document.addEventListener("click", ({ target }) => {
  const { game, screen } = target.closest("[data-game], [data-screen]")?.dataset ?? {};
  if (screen === "full" && document.fullscreenElement) document.exitFullscreen();
  else if (screen === "full") {
    const { id } = target.closest(".slide");
    document.documentElement.requestFullscreen().then(() => showSlide(id)); // it would cover the slide
  } else if (screen) showSlide(screen);
  else if (game) {
    showSlide(null);
    document.activeElement.blur(); // so that Space pauses
    viewer.hidesSpoilers = true;
    sources.open(Number(game), 0);
    viewer.player.play();
  }
});
byId("uncover").addEventListener("click", () => uncover(1));
byId("podium").addEventListener("keydown", (event) => {
  const by = { " ": 1, ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
  if (!by || event.repeat || (event.key === " " && event.target.matches("button"))) return;
  event.preventDefault();
  uncover(by);
});
byId("pairing").addEventListener("change", listPairing);

// Until a game is chosen, there is nothing behind the slides.
function fillEmptyScreen() {
  if (!sources.following.game && !document.querySelector(".slide[open]")) showSlide("programme");
}
document.addEventListener("close", fillEmptyScreen, { capture: true });
fillEmptyScreen();
listPairing();
