const { first, sequence, residues, scores, range, marks } = JSON.parse(document.getElementById("data").textContent);
const WIDTH = 1000, LEFT = 20, PER_STRIP = 80, CELL = 12, TRACK = 30, TOP = TRACK + 16;
const HEIGHT = TOP + residues.length * CELL + 18, OVERVIEW = 96;
const STOPS = [[44, 111, 176], [247, 247, 244], [184, 50, 24]];
const LABELS = { 1: "pathogenic", 0: "benign" };
const tip = document.getElementById("tip");

const share = (score) => Math.min(1, Math.max(0, (score - range[0]) / (range[1] - range[0] || 1)));
const mean = (values) => (values.length ? values.reduce((a, b) => a + b) / values.length : null);
const known = (values) => values.filter((value) => value !== null);
const means = scores.map((site) => mean(known(site)));
const marked = new Map(marks.map(([position, mutant, label]) => [`${position}${mutant}`, label]));

function colour(score) {
  if (score === null) return "#aab1ba";
  const along = share(score) * 2, stop = Math.min(1, Math.floor(along));
  return `rgb(${STOPS[stop].map((c, i) => Math.round(c + (STOPS[stop + 1][i] - c) * (along - stop)))})`;
}

function pen(canvas, height) {
  [canvas.width, canvas.height] = [WIDTH * 2, height * 2];
  const context = canvas.getContext("2d");
  context.scale(2, 2);
  Object.assign(context, { font: "10px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  return context;
}

function write(context, text, x, y) {
  context.fillStyle = "#3d4856";
  context.fillText(text, x, y);
}

function drawBar(context, score, x, width, base, height) {
  if (score === null) return;
  const size = 2 + share(score) * (height - 2);
  context.fillStyle = "#5a6675";
  context.fillRect(x, base - size, width, size);
}

function drawMark(context, label, x, y) {
  context.beginPath();
  if (label === 0) context.arc(x, y, 3.2, 0, 2 * Math.PI);
  else if (label === 1) [[0, -4.5], [4.5, 0], [0, 4.5], [-4.5, 0]].forEach(([dx, dy]) => context.lineTo(x + dx, y + dy));
  else context.rect(x - 2.8, y - 2.8, 5.6, 5.6);
  context.closePath();
  Object.assign(context, { fillStyle: label === 1 ? "#000" : "#fff", strokeStyle: label === 1 ? "#fff" : "#000" });
  context.fill();
  context.stroke();
}

function drawStrip(canvas) {
  const context = pen(canvas, HEIGHT), start = Number(canvas.dataset.start);
  [...residues].forEach((residue, row) => write(context, residue, 9, TOP + (row + 0.5) * CELL));
  scores.slice(start, start + PER_STRIP).forEach((site, column) => {
    const x = LEFT + column * CELL, position = first + start + column;
    drawBar(context, means[start + column], x, CELL - 1, TRACK, TRACK);
    write(context, sequence[start + column], x + CELL / 2, TRACK + 9);
    if (position % 10 === 0) write(context, position, x + CELL / 2, HEIGHT - 9);
    site.forEach((score, row) => {
      const y = TOP + row * CELL, key = `${position}${residues[row]}`;
      context.fillStyle = colour(score);
      context.fillRect(x, y, CELL - 0.5, CELL - 0.5);
      if (marked.has(key)) drawMark(context, marked.get(key), x + CELL / 2, y + CELL / 2);
    });
  });
}

function pointer(event) {
  const box = event.target.getBoundingClientRect();
  return [(event.clientX - box.left) * WIDTH / box.width, (event.clientY - box.top) * WIDTH / box.width];
}

function describe(site, row) {
  const name = `${sequence[site]}${first + site}`, mutant = residues[row];
  const average = `site mean ${means[site]?.toFixed(3) ?? "not scored"}`;
  if (!mutant) return `${name}\n${average}`;
  const key = `${first + site}${mutant}`;
  const value = scores[site][row]?.toFixed(3) ?? (mutant === sequence[site] ? "wild type" : "not scored");
  return `${name}${mutant}  ${value}\n${average}` + (marked.has(key) ? `\nyours: ${LABELS[marked.get(key)] ?? "unlabelled"}` : "");
}

function showTip(event, text) {
  Object.assign(tip, { hidden: !text, textContent: text });
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${event.clientY + 14}px`;
}

// Only the strips near the screen hold pixels, so titin costs no more than p53.
const watcher = new IntersectionObserver((entries) => entries.forEach(({ target, isIntersecting }) => {
  if (isIntersecting || scores.length <= 12 * PER_STRIP) drawStrip(target);
  else target.width = target.height = 1;
}), { rootMargin: "1200px" });

const strips = Array.from({ length: Math.ceil(scores.length / PER_STRIP) }, (_, number) => {
  const canvas = document.getElementById("strips").appendChild(document.createElement("canvas"));
  const start = canvas.dataset.start = number * PER_STRIP;
  canvas.style.aspectRatio = `${WIDTH} / ${HEIGHT}`;
  canvas.onpointerleave = (event) => showTip(event, "");
  canvas.onpointermove = (event) => {
    const [x, y] = pointer(event), column = Math.floor((x - LEFT) / CELL);
    const inside = column >= 0 && column < PER_STRIP && start + column < scores.length;
    showTip(event, inside ? describe(start + column, Math.floor((y - TOP) / CELL)) : "");
  };
  watcher.observe(canvas);
  return canvas;
});

const overview = document.getElementById("overview"), context = pen(overview, OVERVIEW);
const span = PER_STRIP * CELL, bins = Math.min(scores.length, span / 2);
for (let bin = 0; bin < bins; bin++) {
  const sites = means.slice(Math.floor(bin * means.length / bins), Math.floor((bin + 1) * means.length / bins));
  drawBar(context, mean(known(sites)), LEFT + bin * span / bins, span / bins, OVERVIEW - 18, OVERVIEW - 18);
}
const step = 10 ** Math.floor(Math.log10(Math.max(2, scores.length) / 2));
for (let position = Math.ceil(first / step) * step; position < first + scores.length; position += step) {
  write(context, position, LEFT + (position - first + 0.5) * span / scores.length, OVERVIEW - 8);
}
const siteAt = (event) => Math.min(scores.length - 1, Math.max(0, Math.floor((pointer(event)[0] - LEFT) / span * scores.length)));
overview.onpointermove = (event) => showTip(event, describe(siteAt(event), -1));
overview.onpointerleave = (event) => showTip(event, "");
overview.onclick = (event) => strips[Math.floor(siteAt(event) / PER_STRIP)].scrollIntoView({ block: "center" });
document.getElementById("scale").style.background = `linear-gradient(to right, ${STOPS.map((stop) => `rgb(${stop})`)})`;
