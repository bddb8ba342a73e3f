// Draws the map as strips of SVG, which print and scale whole.
const data = JSON.parse(document.getElementById("data").textContent);
const { first, sequence, residues, scores } = data;
const CELL = 12, LEFT = 16, RIGHT = 8, TRACK = 26, LANE = 14;

const mean = (values) => (values.length ? values.reduce((a, b) => a + b) / values.length : null);
const meanOfKnown = (values) => mean(values.filter((value) => value !== null));
const nameOf = (site, row) => `${sequence[site]}${first + site}${residues[row] ?? ""}`;
const share = (score) => (score === null ? null : Math.min(1, Math.max(0, score / data.top)));
const colour = (score) => (score === null ? data.noScore : data.palette[Math.round(share(score) * (data.palette.length - 1))]);
const box = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;

const yours = new Map(data.marks.map(([variant, kind, measurement]) => [variant, { kind, measurement }]));
const means = scores.map(meanOfKnown);
const measured = scores.map((own, site) => meanOfKnown(own.map((_, row) => yours.get(nameOf(site, row))?.measurement ?? null)));
const [least, most] = [Math.min, Math.max].map((end) => end(...measured.filter((value) => value !== null)));
const GRID_TOP = (data.measured ? 2 * TRACK + 2 : TRACK) + 16, GRID_BOTTOM = GRID_TOP + residues.length * CELL;

function add(parent, tag, attributes, text = "") {
  const node = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.textContent = text;
  return node;
}

function drawBars(svg, shares, step, base, height, fill) {
  const bars = shares.map((part, column) => {
    const size = 1 + part * (height - 1);
    return part === null ? "" : box(LEFT + column * step, base - size, step > 4 ? step - 1 : step, size);
  });
  add(svg, "path", { d: bars.join(""), fill });
}

// Returns the height taken. Domains that overlap get lanes of their own.
function drawDomains(svg, start, count, step, top) {
  const ends = [];
  for (const [name, from, to] of data.domains) {
    const left = Math.max(0, from - first - start), right = Math.min(count, to - first - start + 1);
    if (left >= right) continue;
    let lane = ends.findIndex((end) => end <= left);
    if (lane < 0) lane = ends.length;
    ends[lane] = right;
    const x = LEFT + left * step, y = top + lane * LANE, width = (right - left) * step;
    add(svg, "path", { d: box(x, y, width, LANE - 2), fill: "#dcc8ec" });
    if (6 * name.length < width) add(svg, "text", { x: x + 2, y: y + 10, class: "domain" }, name);
  }
  return ends.length * LANE;
}

function drawStrip(parent, start, columns) {
  const svg = add(parent, "svg", { "data-start": start }), end = Math.min(scores.length, start + columns);
  const cells = new Map(), marks = [], middles = [];
  for (let site = start; site < end; site++) {
    const x = LEFT + (site - start) * CELL;
    middles.push(x + CELL / 2);
    if ((first + site) % 10 === 0 || end - start < 10 && site === start) add(svg, "text", { x: x + CELL / 2, y: GRID_BOTTOM + 11 }, first + site);
    scores[site].forEach((score, row) => {
      const y = GRID_TOP + row * CELL, fill = colour(score), mine = yours.get(nameOf(site, row));
      cells.set(fill, (cells.get(fill) ?? "") + box(x, y, CELL - 0.5, CELL - 0.5));
      if (mine) marks.push([mine.kind, `translate(${x + CELL / 2} ${y + CELL / 2})`]);
    });
  }
  cells.forEach((d, fill) => add(svg, "path", { d, fill, class: "cells" }));
  for (const [kind, transform] of marks) {
    const [d, fill, stroke] = data.shapes[kind];
    add(svg, "path", { d, fill, stroke, transform, class: `mark ${kind}` });
  }
  drawBars(svg, means.slice(start, end).map(share), CELL, TRACK, TRACK, "#5a6675");
  if (data.measured) {
    const shares = measured.slice(start, end).map((value) => (value === null ? null : (value - least) / (most - least || 1)));
    drawBars(svg, shares, CELL, 2 * TRACK + 2, TRACK, "#17805c");
  }
  add(svg, "text", { x: middles.join(" "), y: GRID_TOP - 4 }, sequence.slice(start, end));
  const rows = [...residues].map((_, row) => GRID_TOP + row * CELL + 9);
  add(svg, "text", { x: rows.map(() => 7).join(" "), y: rows.join(" "), class: "rows" }, residues);
  const height = GRID_BOTTOM + 16 + drawDomains(svg, start, end - start, CELL, GRID_BOTTOM + 15);
  svg.setAttribute("viewBox", `0 0 ${LEFT + columns * CELL + RIGHT} ${height}`);
}

function drawOverview(parent, width) {
  const svg = add(parent, "svg", {}), count = scores.length, bins = Math.min(count, width / 2);
  const edge = (bin) => Math.floor(bin * count / bins);
  const shares = Array.from({ length: bins }, (_, bin) => share(meanOfKnown(means.slice(edge(bin), edge(bin + 1)))));
  drawBars(svg, shares, width / bins, 50, 50, "#5a6675");
  const unit = 10 ** Math.floor(Math.log10(count)), step = [0.1, 0.2, 0.5, 1, 2, 5].map((factor) => factor * unit).find((one) => one >= 1 && one * width / count >= 45);
  for (let position = Math.ceil(first / step) * step; position < first + count; position += step) {
    add(svg, "text", { x: LEFT + (position - first + 0.5) * width / count, y: 62 }, position);
  }
  svg.setAttribute("viewBox", `0 0 ${LEFT + width + RIGHT} ${66 + drawDomains(svg, 0, count, width / count, 66)}`);
}
