"use strict";
// Draws the JSON that src/inspect/report.c puts into the page. Names enter the page as text nodes only.

const byId = (id) => document.getElementById(id);
const { summary, chip: chipFile, traffic, links, cores, bit_uses: bitUses } = JSON.parse(byId("data").textContent);
const populations = summary.populations;
const resourceNames = Object.keys(summary.resources);

// ---- Numbers and colours

const sum = (values) => values.reduce((a, b) => a + b, 0);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const amount = (value) => (value >= 100 ? wholeNumbers : threeDigits).format(value);
const counted = (value, noun) => `${amount(value)} ${noun}${value === 1 ? "" : "s"}`;
const coreLabel = (core) => `${core.chip}:${core.core}`;

function percent(value, whole) {
  const share = whole ? (100 * value) / whole : 0;
  if (share > 0 && share < 1) return "<1%";
  return `${Math.round(share < 100 ? Math.min(share, 99) : share)}%`;
}

function withUnit(value, units) {
  return value >= 1000 && units.length > 1 ? withUnit(value / 1000, units.slice(1)) : `${amount(value)} ${units[0]}`;
}
const energy = (picojoules) => withUnit(picojoules, ["pJ", "nJ", "µJ", "mJ", "J"]);
const duration = (nanoseconds) => withUnit(nanoseconds, ["ns", "µs", "ms", "s"]);
const tileLabel = (place) => `(${place.join(", ")})`;
const size = (bits) => withUnit(bits, ["bit", "kbit", "Mbit", "Gbit"]);

const PALETTE = ["#3f7fd6", "#f08c2e", "#3fa66b", "#dd5560", "#8f6fd0", "#2fb3bd", "#e3bf34", "#e583b9", "#9a7052", "#8fb83e"];
const BIT_COLOURS = ["#27508f", "#5b9be6", "#3fa66b", "#e3a634", "#aab1bd"];
// The style sheet has a ramp for each colour scheme, whose top stands out most from the page.
const RAMP = [0, 1, 2, 3, 4].map((stop) => `var(--ramp-${stop})`);

// Past the palette, hues step by the golden angle, so that neighbours differ. Their lightness stands out from
// an empty site in both colour schemes.
const populationColours = new Map();
populations.forEach((population, index) => {
  if (population.host) return;
  const n = populationColours.size;
  populationColours.set(index, PALETTE[n] ?? `oklch(${[60, 78, 69][n % 3]}% ${[0.1, 0.15][n % 2]} ${(n * 137.5) % 360})`);
});

function rampColour(share) {
  const place = share * (RAMP.length - 1);
  const low = Math.min(Math.floor(place), RAMP.length - 2);
  return `color-mix(in srgb, ${RAMP[low + 1]} ${(place - low) * 100}%, ${RAMP[low]})`;
}

// ---- Elements

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function replace(element, children) {
  element.replaceChildren();
  filled(element, {}, children);
}

const row = (cells, tag = "td") => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
const quiet = (text) => html("span", { class: "quiet" }, text);
const breakingAtDots = (name) => name.split(/(?<=[./_])/).flatMap((word) => [word, html("wbr")]);
const key = (colour, name, tag = "span") =>
  html(tag, { class: "key" }, html("i", { class: "swatch", style: `background:${colour}` }), html("bdi", {}, breakingAtDots(name)));
const populationKey = (index, tag) => key(populationColours.get(index), populations[index].name, tag);

function button(onClick, ...children) {
  const element = html("button", {}, ...children);
  element.addEventListener("click", onClick);
  return element;
}

function bar(values, whole, colours) {
  const segment = (value, i) => html("i", { style: `width:${whole ? (100 * value) / whole : 0}%;background:${colours[i]}` });
  return html("div", { class: "bar" }, values.map(segment));
}

const usageRow = (name, used, available) =>
  row([name === "synapse memory" ? "memory, words" : name, bar([used], available, ["var(--accent)"]), [amount(used), quiet(` / ${amount(available)}`)], percent(used, available)]);

// ---- The chips

const MESH = { columns: chipFile.mesh[0], rows: chipFile.mesh[1], coresPerTile: chipFile.cores_per_tile, core: 20, seam: 2, gap: 16, margin: 2 };
const SIDE = Math.ceil(Math.sqrt(MESH.coresPerTile)); // a tile is a square of so many cores, filled by columns
const TILE = SIDE * (MESH.core + MESH.seam) - MESH.seam;
const MOST_ZOOM = 2; // a small chip does not fill the page
const PITCH = TILE + MESH.gap;
const SITES = MESH.columns * MESH.rows * MESH.coresPerTile;
const heaviestLink = largest(links.flat().map((link) => link[4]));
const coreElements = [];

function tileOf(site) {
  const tile = Math.floor(site / MESH.coresPerTile);
  return [Math.floor(tile / MESH.rows), tile % MESH.rows];
}

function cornerOf(site) {
  const [x, y] = tileOf(site);
  const step = MESH.core + MESH.seam;
  const place = site % MESH.coresPerTile;
  return [x * PITCH + Math.floor(place / SIDE) * step, y * PITCH + (place % SIDE) * step];
}

const emptySites = Array.from({ length: SITES }, (_, site) => `M${cornerOf(site)}h${MESH.core}v${MESH.core}h-${MESH.core}z`).join("");

const deadCores = chipFile.dead_cores.map((label) => label.split(":").map(Number));
const deadElement = ([chip, site]) =>
  svg("path", { class: "dead", d: `M${cornerOf(site)}l${MESH.core},${MESH.core}m0,-${MESH.core}l-${MESH.core},${MESH.core}` },
    svg("title", {}, `Core ${chip}:${site} is dead`));

// An arrowhead in the gap between two tiles, as wide as the link is busy. The busiest has a ring for its focus.
function linkElement(chip, [x, y, toX, toY, messages]) {
  const busiest = traffic.busiest_link;
  const isBusiest = busiest?.chip === chip && `${busiest.from},${busiest.to}` === `${[x, y, toX, toY]}`;
  const [tail, tip, lane] = [TILE / 2 + 2, TILE / 2 + MESH.gap - 2, (TILE + MESH.seam) / 4];
  const half = 0.8 + (Math.min(lane - 1, MESH.core / 2) - 1.3) * (messages / heaviestLink);
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  const arrow = svg("path", {
    ...(isBusiest ? { id: "busiest-link", class: "link busiest", tabindex: -1 } : { class: "link" }),
    d: `M${tail},${lane - half}L${tip},${lane}L${tail},${lane + half}z`,
    "fill-opacity": isBusiest ? 1 : 0.4 + 0.5 * (messages / heaviestLink),
  }, svg("title", {}, `(${x}, ${y}) to (${toX}, ${toY}): ${counted(messages, "message")} per step`));
  const ring = (kind) => svg("circle", { class: kind, cx: (tail + tip) / 2, cy: lane, r: MESH.gap });
  const transform = `translate(${x * PITCH + TILE / 2},${y * PITCH + TILE / 2}) rotate(${degrees})`;
  return svg("g", { transform }, arrow, isBusiest ? ["ring halo", "ring"].map(ring) : []);
}

function coreElement(core, index) {
  coreElements[index] = svg("g", {
    class: "core", role: "button", tabindex: -1, "data-core": coreLabel(core), transform: `translate(${cornerOf(core.core)})`,
  }, svg("title"), svg("g"), ["halo", "frame"].map((kind) => svg("rect", { class: kind, width: MESH.core, height: MESH.core })));
  coreElements[index].addEventListener("click", () => showCore(index));
  coreElements[index].addEventListener("focus", () => index === selected || select(index));
  return coreElements[index];
}

function drawChips() {
  const onChip = links.map(() => []);
  cores.forEach((core, index) => onChip[core.chip].push(coreElement(core, index)));
  const extent = (tiles) => tiles * PITCH - MESH.gap + 2 * MESH.margin;
  const viewBox = [-MESH.margin, -MESH.margin, extent(MESH.columns), extent(MESH.rows)].join(" ");
  const style = `max-width:${MOST_ZOOM * extent(MESH.columns)}px;aspect-ratio:${extent(MESH.columns) / extent(MESH.rows)}`;
  const figure = (elements, chip) =>
    html("figure", {}, html("figcaption", {}, `Chip ${chip} · ${counted(elements.length, "core")}`),
      svg("svg", { viewBox, style }, svg("path", { class: "sites", d: emptySites }),
        deadCores.filter(([own]) => own === chip).map(deadElement), elements, links[chip].map((link) => linkElement(chip, link))));
  byId("chips").style.setProperty("--chip-width", links.length === 1 ? "100%" : links.length <= 4 ? "40%" : "28%");
  replace(byId("chips"), onChip.map(figure));

  const link = traffic.busiest_link;
  const scale = link ? ` Arrows are links, as wide as they are busy. The red one takes longest: ${duration(link.ns)} for ${counted(link.messages, "message")} per step.` : "";
  const crosses = deadCores.some(([chip]) => chip < links.length) ? " A cross is a dead core." : "";
  byId("link-note").textContent = `Each square is a core, and a tile has ${MESH.coresPerTile}.${crosses}${scale} Dashes mark where the selected core sends most.`;
}

// ---- Where a population lives

let picked = null;

// The legend shows which population is picked, and leads to its cores.
function pick(index) {
  picked = index;
  const held = (core) => core.shares.find((share) => share.population === picked)?.neurons ?? 0;
  cores.forEach((core, i) => [...coreElements[i].children[1].children].forEach((band, share) =>
    band.classList.toggle("faded", picked !== null && core.shares[share].population !== picked)));
  for (const element of byId("legend").querySelectorAll("button"))
    element.setAttribute("aria-pressed", element.dataset.population === `${picked}`);
  if (picked === null) return replace(byId("picked"), []);
  const chips = [...new Set(cores.filter(held).map((core) => core.chip))];
  const mostOn = (chip) => highest((core) => (core.chip === chip ? held(core) : 0));
  replace(byId("picked"), [`On ${counted(populations[picked].cores, "core")} of`, chips.map((chip) => button(() => goTo(mostOn(chip)), `chip ${chip}`))]);
}

function populationLegendKey(index) {
  const element = populationKey(index, "button");
  element.dataset.population = index;
  element.addEventListener("click", () => pick(picked === index ? null : index));
  return element;
}

// ---- Colourings: each has a name, a legend, a core's value in words, and its bands as [height, colour]

const byPopulation = {
  name: "population",
  legend: () => [...populationColours.keys()].map(populationLegendKey),
  describe: (core) => core.shares.map((share) => populations[share.population].name).join(", "),
  bands(core) {
    const neurons = sum(core.shares.map((share) => share.neurons));
    // A few neurons among a thousand still get a band that can be seen.
    const heights = core.shares.map((share) => Math.max(share.neurons / neurons, 0.08));
    const total = sum(heights);
    return core.shares.map((share, i) => [heights[i] / total, populationColours.get(share.population)]);
  },
};

function byScale(name, valueOf, top, format) {
  return {
    name,
    legend: () => [format(0), html("i", { class: "ramp", style: `background:linear-gradient(90deg,${RAMP})` }), format(top)],
    describe: (core) => format(valueOf(core)),
    measure: valueOf,
    bands: (core) => [[1, rampColour(top ? valueOf(core) / top : 0)]],
  };
}

const byField = (name, field, format) => byScale(name, (core) => core[field], largest(cores.map((core) => core[field])), format);

const colourings = [
  byPopulation,
  ...resourceNames.map((name, i) => byScale(name, (core) => core.used[i] / core.available[i], 1, (share) => percent(share, 1))),
  byField("messages received", "messages_in", amount),
  byField("estimated time per step", "ns", duration),
  byField("time to receive", "receiving_ns", duration),
  byField("time to update and send", "sending_ns", duration),
];

const highest = (measure) => cores.reduce((best, core, i) => (measure(core) > measure(cores[best]) ? i : best), 0);
const fullness = (core) => largest(core.used.map((used, i) => used / core.available[i]));

function goToBusiestLink() {
  byId("show-links").checked = true;
  showLinks();
  byId("busiest-link").focus({ preventScroll: true });
  byId("busiest-link").scrollIntoView({ block: "center" });
}

function drawShortcuts({ name, measure }) {
  const toCore = (label, index) => button(() => goTo(index), label, quiet(` · ${coreLabel(cores[index])}`));
  if (!cores.length) return;
  replace(byId("shortcuts"), [
    "Go to",
    toCore("the busiest core", highest((core) => core.ns)),
    toCore("the fullest core", highest(fullness)),
    traffic.busiest_link ? button(goToBusiestLink, "the busiest link") : [],
    measure ? toCore(`the highest in ${name}`, highest(measure)) : [],
  ]);
}

const showLinks = () => byId("chips").classList.toggle("no-links", !byId("show-links").checked);

function paint() {
  const colouring = colourings[byId("colouring").selectedIndex];
  replace(byId("legend"), colouring.legend());
  drawShortcuts(colouring);
  pick(null);
  cores.forEach((core, index) => {
    coreElements[index].children[0].textContent = `Core ${coreLabel(core)} · ${colouring.name}: ${colouring.describe(core)}`;
    let y = 0;
    const band = ([share, colour]) => {
      const element = svg("rect", { y, width: MESH.core, height: share * MESH.core, style: `fill:${colour}` });
      y += share * MESH.core;
      return element;
    };
    replace(coreElements[index].children[1], colouring.bands(core).map(band));
  });
}

// ---- One core

let selected = 0;

function partnerList(title, { count, heaviest }, fromHost = 0) {
  if (!count && !fromHost) return [];
  const partner = ([index, messages]) => button(() => goTo(index), coreLabel(cores[index]), quiet(` · ${amount(messages)}`));
  return [
    html("h3", {}, `${title} · messages per step`),
    html("div", { class: "partners" },
      fromHost ? html("button", { disabled: "" }, "host", quiet(` · ${amount(fromHost)}`)) : [],
      heaviest.map(partner),
      count > heaviest.length ? quiet(`and ${amount(count - heaviest.length)} more`) : []),
  ];
}

// Both halves of a core's work, against the longest that anything takes.
function timeRows(core) {
  const longest = Math.max(traffic.busiest_core?.ns ?? 0, traffic.busiest_link?.ns ?? 0);
  const timeRow = (name, ns) => row([name, bar([ns], longest, [ns >= longest ? "var(--hot)" : "var(--accent)"]), duration(ns)]);
  return [timeRow("receiving", core.receiving_ns), timeRow("updating and sending", core.sending_ns)];
}

function coreDetails(core) {
  const bits = bitUses.map((_, use) => sum(core.shares.map((share) => share.bits[use])));
  const shareRow = (share) => row([populationKey(share.population), counted(share.neurons, "neuron"), size(sum(share.bits))]);
  return [
    html("h2", {}, `Core ${coreLabel(core)} `, quiet(`on tile ${tileLabel(tileOf(core.core))}`)),
    html("div", { class: "partners back" }, button(() => goTo(selected), "Back to the chips")),
    html("p", {}, core.answer),
    html("h3", {}, "Populations"),
    html("table", {}, core.shares.map(shareRow)),
    html("h3", {}, "Resources"),
    html("table", {}, resourceNames.map((name, i) => usageRow(name, core.used[i], core.available[i]))),
    html("h3", {}, "Synapse memory"),
    bar(bits, sum(bits), BIT_COLOURS),
    html("div", { class: "legend small" }, bitUses.flatMap((use, i) => (bits[i] ? key(BIT_COLOURS[i], `${use} ${percent(bits[i], sum(bits))}`) : []))),
    html("p", {}, `${counted(core.synapses, "stored synapse")} in ${counted(core.lists, "list")}; the core takes delays up to ${core.longest_delay}.`),
    html("h3", {}, "Per step"),
    html("table", { id: "core-time" }, timeRows(core)),
    html("p", {}, `It receives ${counted(core.messages_in, "message")}, for ${counted(core.operations, "synaptic operation")}.`),
    partnerList("Receives from", core.senders, core.from_host),
    partnerList("Sends to", core.targets),
    html("p", { class: "quiet small" }, "Every list: ", html("code", {}, `synpack dump IMAGE --core ${coreLabel(core)}`)),
  ];
}

function mark(index, on) {
  coreElements[index].classList.toggle("selected", on);
  coreElements[index].setAttribute("tabindex", on ? 0 : -1);
  for (const [target] of cores[index].targets.heaviest) coreElements[target].classList.toggle("target", on && target !== index);
}

function select(index) {
  mark(selected, false);
  selected = index;
  mark(selected, true);
  replace(byId("core"), coreDetails(cores[index]));
}

function goTo(index) {
  select(index);
  coreElements[index].focus({ preventScroll: true });
  coreElements[index].scrollIntoView({ block: "nearest" });
}

// On a narrow page the details stand below all the chips.
function showCore(index) {
  goTo(index);
  if (getComputedStyle(byId("core")).position !== "static") return;
  byId("core").focus({ preventScroll: true });
  byId("core").scrollIntoView();
}

// The nearest core that way from a site in the picture, with those in line first.
function neighbour(site, [right, down]) {
  const chipBoxes = [...byId("chips").children].map((figure) => figure.lastChild.getBoundingClientRect());
  const scale = chipBoxes[0].width / (MESH.columns * PITCH);
  const place = ({ chip, core }) => cornerOf(core).map((offset, axis) => chipBoxes[chip][axis ? "y" : "x"] + offset * scale);
  const [fromX, fromY] = place(site);
  const nearness = (core) => {
    const [x, y] = place(core);
    const ahead = (x - fromX) * right + (y - fromY) * down;
    const aside = Math.abs((x - fromX) * down + (y - fromY) * right);
    return ahead > 1 ? 1 / (ahead + 4 * aside) : 0;
  };
  const nearest = highest(nearness);
  return nearness(cores[nearest]) ? nearest : selected;
}

const siteOfLink = ({ chip, from: [x, y] }) => ({ chip, core: (x * MESH.rows + y) * MESH.coresPerTile });

function onChipKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const way = { ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1] }[event.key];
  const site = event.target.id === "busiest-link" ? siteOfLink(traffic.busiest_link) : cores[selected];
  if (way) goTo(neighbour(site, way));
  else if (event.key === "Enter" || event.key === " ") showCore(selected);
  else return;
  event.preventDefault();
}

// ---- The whole image

function drawHeader() {
  document.title = `${summary.name || "Network"} · synpack report`;
  byId("answer").textContent = summary.answer;
  byId("why").textContent = summary.why;
  byId("step").textContent = [traffic.answer, traffic.why, traffic.rates === "measured" ? null : summary.faster].join(" ");
  const figures = {
    Neurons: amount(summary.neurons),
    Synapses: amount(summary.synapses),
    "Bits per synapse": amount(summary.bits_per_synapse),
    "Messages per step": amount(traffic.messages),
    "Energy per step, est.": energy(traffic.energy_pj),
    "Time per step, est.": duration(traffic.step_ns),
    "Rates assumed": { all_one: "all fire, every step", image: "as mapped", measured: "measured" }[traffic.rates],
  };
  replace(byId("figures"), Object.entries(figures).map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

function drawBits() {
  const bits = populations.map(() => bitUses.map(() => 0));
  for (const share of cores.flatMap((core) => core.shares)) share.bits.forEach((own, use) => (bits[share.population][use] += own));
  const most = largest(bits.map(sum));
  const populationRow = (index) => {
    const total = sum(bits[index]);
    return row([populationKey(index), amount(populations[index].size), amount(populations[index].cores), size(total),
      bar(bits[index], most, BIT_COLOURS), ...bits[index].map((own) => (own ? percent(own, total) : quiet("–")))]);
  };
  replace(byId("bit-legend"), bitUses.map((use, i) => key(BIT_COLOURS[i], use)));
  replace(byId("bits"), [row(["population", "neurons", "on cores", "memory", "", ...bitUses], "th"), [...populationColours.keys()].map(populationRow)]);
}

function drawTotals() {
  replace(byId("resources"), Object.entries(summary.resources).map(([name, { used, available }]) => usageRow(name, used, available)));
  const { busiest_core: core, busiest_link: link } = traffic;
  replace(byId("traffic"), [
    ["messages", amount(traffic.messages), energy(traffic.mesh_pj)],
    ["between chips", amount(traffic.off_chip_messages), percent(traffic.off_chip_messages, traffic.messages)],
    ["hops", amount(traffic.hops), ""],
    ["synaptic operations", amount(traffic.synaptic_operations), energy(traffic.synapse_pj)],
    ["neuron updates", amount(summary.neurons), energy(traffic.neuron_pj)],
    core && ["busiest core", coreLabel(core), duration(core.ns)],
    link && ["busiest link", `chip ${link.chip}, ${tileLabel(link.from)} to ${tileLabel(link.to)}`, duration(link.ns)],
  ].filter(Boolean).map((cells) => row(cells)));
}

drawHeader();
drawChips();
drawBits();
drawTotals();
replace(byId("colouring"), colourings.map((colouring) => html("option", {}, colouring.name)));
paint();
byId("colouring").addEventListener("change", paint);
byId("show-links").addEventListener("change", showLinks);
byId("chips").addEventListener("keydown", onChipKey);
if (cores.length) select(highest((core) => core.ns));
