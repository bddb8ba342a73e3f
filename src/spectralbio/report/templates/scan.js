// Reading the map: by pointer, tap, keyboard or name.
const [strips, overview, tip, reading, toRow] = ["strips", "overview", "tip", "reading", "to-row"].map((id) => document.getElementById(id));
const WIDEST = 80, MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let columns = 0, chosen = null;

function describe({ site, row }) {
  const average = `site mean ${means[site]?.toFixed(3) ?? "not scored"}`;
  if (!residues[row]) return `${nameOf(site, row)}\n${average}`;
  const value = scores[site][row]?.toFixed(3) ?? (residues[row] === sequence[site] ? "wild type" : "not scored");
  const strength = data.wording[data.points?.[site][row]], mine = yours.get(nameOf(site, row));
  const own = mine && [mine.kind !== "measured" && mine.kind, mine.measurement !== null && `measured ${+mine.measurement.toPrecision(4)}`];
  return `${nameOf(site, row)}: ${value}${strength ? `, ${strength}` : ""}\n${average}${own ? `; yours: ${own.filter(Boolean).join(", ")}` : ""}`;
}

function drawCursor() {
  document.getElementById("cursor")?.remove();
  const { site, row } = chosen, x = LEFT + (site % columns) * CELL;
  const d = residues[row] ? box(x, GRID_TOP + row * CELL, CELL, CELL) : box(x, GRID_TOP, CELL, GRID_BOTTOM - GRID_TOP);
  return add(strips.children[Math.floor(site / columns)], "path", { d, id: "cursor" });
}

function choose(cell, block) {
  chosen = cell;
  reading.textContent = describe(cell);
  document.querySelector("tr.chosen")?.classList.remove("chosen");
  const row = document.getElementById(`row-${nameOf(cell.site, cell.row)}`);
  row?.classList.add("chosen");
  Object.assign(toRow, { hidden: !row, href: `#${row?.id}` });
  const cursor = drawCursor();
  if (block) cursor.scrollIntoView({ block });
}

// As many columns as fit, so that nothing scrolls sideways and the row letters stay in sight.
function draw(wanted = Math.min(WIDEST, Math.max(10, 5 * Math.floor((strips.clientWidth - LEFT - RIGHT) / CELL / 5)))) {
  if (wanted === columns) return;
  columns = wanted;
  strips.replaceChildren();
  overview.replaceChildren();
  for (let start = 0; start < scores.length; start += columns) drawStrip(strips, start, columns);
  drawOverview(overview, columns * CELL);
  if (chosen) drawCursor();
}

function cellAt(event) {
  const svg = event.target.closest("svg");
  if (!svg) return null;
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const along = (x - LEFT) / (columns * CELL), isStrip = strips.contains(svg);
  const site = isStrip ? Number(svg.dataset.start) + Math.floor(along * columns) : Math.floor(along * scores.length);
  const row = isStrip ? Math.floor((y - GRID_TOP) / CELL) : -1;
  return along >= 0 && along < 1 && site < scores.length ? { site, row: residues[row] ? row : -1 } : null;
}

function showTip(event) {
  const cell = event.pointerType === "mouse" && cellAt(event);
  Object.assign(tip, { hidden: !cell, textContent: cell ? describe(cell) : "" });
  const fitsBelow = event.clientY + 14 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${fitsBelow ? event.clientY + 14 : event.clientY - 14 - tip.offsetHeight}px`;
}

// Returns what is wrong with the name, if anything is.
function find(text) {
  const [, before, position, after] = /^(?:p\.)?\(?([a-z]*)(\d+)([a-z]*)\)?$/i.exec(text.split(":").pop().trim()) ?? [];
  if (!position) return "Write a variant such as R175H or p.Arg175His, or a position.";
  const [wildType, mutant] = [before, after].map((code) => data.letters[code.toUpperCase()] ?? code.toUpperCase());
  const site = position - first, row = [...residues].indexOf(mutant);
  if (!scores[site]) return `Position ${position} is not on this map, which runs from ${first} to ${first + scores.length - 1}.`;
  if (wildType && wildType !== sequence[site]) return `Position ${position} is ${sequence[site]}, not ${wildType}.`;
  if (mutant && row < 0) return `${after} is not one of the twenty amino acids.`;
  choose({ site, row }, "center");
  strips.focus({ preventScroll: true });
}

for (const part of [strips, overview]) {
  part.onpointermove = showTip;
  part.onpointerleave = () => { tip.hidden = true; };
  part.onclick = (event) => {
    const cell = cellAt(event);
    if (!cell) return;
    choose(cell, part === overview && "center");
    strips.focus({ preventScroll: true });
  };
}
strips.onkeydown = (event) => {
  if (!MOVES[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [across, down] = chosen ? MOVES[event.key] : [0, 0], { site, row } = chosen ?? { site: 0, row: 0 };
  const within = (value, size) => Math.min(size - 1, Math.max(0, value));
  choose({ site: within(site + across, scores.length), row: within(row + down, residues.length) }, "nearest");
};
document.getElementById("finder").onsubmit = (event) => {
  event.preventDefault();
  const problem = find(document.getElementById("wanted").value);
  if (problem) [reading.textContent, toRow.hidden] = [problem, true];
};
document.querySelectorAll("a[data-variant]").forEach((link) => {
  link.onclick = (event) => {
    event.preventDefault();
    find(link.dataset.variant);
  };
});
toRow.onclick = (event) => {
  event.preventDefault();
  const row = document.querySelector("tr.chosen");
  row.scrollIntoView({ block: "center" });
  row.querySelector("a").focus({ preventScroll: true });
};
let isPrinting = false;
addEventListener("resize", () => isPrinting || draw());
addEventListener("beforeprint", () => { isPrinting = true; draw(WIDEST); });
addEventListener("afterprint", () => { isPrinting = false; draw(); });
draw();
