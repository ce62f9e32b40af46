// The league refuses too large a file at once, but a browser that is still sending shows no answer.

const form = document.getElementById("upload");

form?.elements.bot.addEventListener("change", ({ target }) => {
  const isTooLarge = target.files[0]?.size > form.dataset.mib * 2 ** 20;
  target.setCustomValidity(
    isTooLarge ? `This file is larger than the limit of ${form.dataset.mib} MiB.` : "",
  );
  target.reportValidity();
});

form?.addEventListener("submit", () => (form.querySelector("button").textContent = "Sending…"));
