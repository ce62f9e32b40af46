// This script hides the results in lists of games while spoilers are off. The replay page shares the choice.
// It is no module, because it must run before the page is first drawn.

{
  const { classList } = document.documentElement;
  const followChoice = () => classList.toggle("hides-spoilers", localStorage.spoilers === "off");

  document.addEventListener("click", ({ target }) => {
    if (!target.closest(".spoiler-switch button")) return;
    const isHidden = classList.toggle("hides-spoilers");
    localStorage.spoilers = isHidden ? "off" : "on";
  });
  for (const name of ["pageshow", "storage"]) addEventListener(name, followChoice);
  followChoice();
}
