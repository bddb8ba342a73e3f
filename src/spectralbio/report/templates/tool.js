// A figure's button saves it as a PNG of twice its size.
addEventListener("click", ({ target }) => {
  if (!target.dataset?.png) return;
  const image = target.closest("figure").querySelector("img"), canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [2 * image.naturalWidth, 2 * image.naturalHeight];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: target.dataset.png }).click();
});
