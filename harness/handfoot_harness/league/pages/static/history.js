// Back can restore a page from the browser's memory despite `no-store`, even after its reader has signed out.
// So a page is emptied when it is put away, and is loaded again when it is restored.

addEventListener("pagehide", ({ persisted }) => persisted && document.body.replaceChildren());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
