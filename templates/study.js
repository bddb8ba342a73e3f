// Paper cannot be unfolded, so every fold opens for printing and closes again afterwards.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((fold) => { fold.open = true; });
  addEventListener("afterprint", () => folded.forEach((fold) => { fold.open = false; }), { once: true });
});
