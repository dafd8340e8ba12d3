// The gate view. `trail` is what the user has asked to see, the latest last.

import { $, all, button, classes, drawing, fill, html, notice, onEnter, onPress, redraw, rem, span } from "./dom.js";
import { coloured } from "./editor.js";
import { highlight } from "./highlight.js";
import * as run from "./run.js";

const POLL = 500; // milliseconds between questions while the core is being synthesized

let trail = [{ block: "alu" }], shown = null, trailsCore = "", drawnSvg = "", drawnFor = null, timer = 0;

export const wanted = () => trail.at(-1);

export function want(what) {
  trail = [...trail.slice(-50), what];
}

function refresh() {
  run.view.gates = wanted();
  run.look();
}

const go = (what) => (want(what), refresh());

export function goBack() {
  if (trail.length > 1 && !$("#gates").hidden) trail.pop(), refresh();
}

function setGate(gate) {
  wanted().gate = gate;
  refresh();
}

function onDrawing({ target }) {
  const { gate, net, signal, bit } = target.closest("[data-net]")?.dataset ?? {};
  if (gate) setGate(+gate);
  else if (signal) go({ why: 1, signal, bit: +bit });
  else if (net) go({ why: 1, net: +net });
}

/** As large as fits, but never too small to read. */
function fit() {
  const box = $("#drawing"), picture = box.querySelector("svg");
  if (!picture || !box.clientWidth) return;
  const { width, height } = picture.viewBox.baseVal, usual = rem() / 13;
  const across = (box.offsetWidth - 12) / width, down = (box.offsetHeight - 2) / height;
  const scale = Math.max(Math.min(across, Math.max(down, 0.8 * usual), 1.6 * usual), 0.62 * usual);
  picture.style.cssText = `width: ${width * scale}px; height: ${height * scale}px`;
}

function setOptions(select, options, chosen) {
  const key = JSON.stringify(options);
  if (select.dataset.options !== key)
    fill(select, options.map(([value, text]) => html("option", { value }, text))).dataset.options = key;
  select.value = chosen;
}

function showBits({ bits, first, count, why }) {
  const slice = (views) => () =>
    go({ block: shown.block, signal: shown.signal, bit: Math.max(shown.first + views * shown.count, 0) });
  const bit = (value, n) => button(`${value}`, () => go({ why: 1, signal: shown.signal, bit: n }), {
    class: classes({ bit: true, one: value, shown: n >= first && n < first + count, gap: n % 4 === 3 }),
    title: `Why is bit ${n} ${value}?`, "aria-label": `Why is bit ${n} ${value}?`, "data-key": n,
  });
  const step = (text, label, views, can) => button(text, slice(views), { class: "quiet", "aria-label": label, title: label, "data-key": label, disabled: !can });
  redraw($("#gate-bits"), bits.length > 0 && [
    step("‹", "Higher bits", 1, first + count < bits.length),
    bits.map(bit).reverse(),
    step("›", "Lower bits", -1, first > 0),
  ]);
  $("#gate-all").hidden = !(why && bits.length);
  $("#gate-all").onclick = slice(0);
}

function showSource(source) {
  $("#gate-source").hidden = !source;
  if (!source) return;
  const { file, line, first, lines, called, net, value } = source;
  redraw($("#gate-source"),
    html("div", { class: "bar" }, html("h2", {}, `This ${called} comes from `, html("code", {}, `${file}:${line}`)),
      button(`Why is it ${value}?`, () => go({ why: 1, net }), { "data-key": "why", "data-net": net }),
      button("×", () => setGate(null), { class: "icon quiet", "aria-label": "Close the source" })),
    html("pre", {}, highlight(lines.join("\n"), "python").map((pieces, n) =>
      html("div", { class: classes({ current: first + n === line }) }, span("address", `${first + n}`.padStart(4), "  "), coloured(pieces)))));
}

function showDrawing(text) {
  const box = $("#drawing"), stops = () => all("[tabindex]", box);
  const isSame = drawnFor === wanted(), hadFocus = box.contains(document.activeElement);
  if (text !== drawnSvg) {
    const place = stops().indexOf(document.activeElement), { scrollTop, scrollLeft } = box;
    fill(box, drawing((drawnSvg = text)));
    fit();
    box.scrollTo(...(isSame ? [scrollLeft, scrollTop] : [0, 0]));
    if (hadFocus) ((isSame && stops()[place]) || box).focus({ preventScroll: true });
  }
  drawnFor = wanted();
  for (const gate of all("[data-gate]", box)) {
    const isChosen = +gate.dataset.gate === wanted().gate;
    if (gate.classList.contains("chosen") !== gate.classList.toggle("chosen", isChosen) && isChosen)
      gate.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

function show({ core, gates }) {
  if (trailsCore && trailsCore !== core) {
    // The numbers of gates and nets mean nothing on another core, and some names do not.
    const { gate, net, ...named } = wanted(), isOlder = wanted() === drawnFor;
    trail = [isOlder && (net !== undefined || !run.signals.includes(shown?.signal)) ? { block: "alu" } : named];
    trailsCore = core;
    if (gates) return refresh();
  }
  trailsCore = core;
  if (!gates) return;
  // The search field keeps the focus during synthesis, or its letters would be taken for keys.
  $("#gate-tools").hidden = Boolean(gates.missing);
  $("#gate-bits").hidden = !gates.svg;
  if (!gates.svg) {
    const words = gates.waiting ? `Synthesizing the ${core} core to gates. This takes some seconds, once.`
      : `There are no gates to show: ${gates.missing}\nThen start sm213 explore again.`;
    fill($("#drawing"), html("pre", { class: "message" }, words));
    showSource((drawnSvg = ""));
    clearTimeout(timer);
    if (gates.waiting) timer = setTimeout(run.look, POLL);
    return;
  }
  if (gates.error && trail.length > 1) return notice("gates", `No gates to show: ${gates.error}.`), goBack();
  shown = gates;
  $("#gate-back").disabled = trail.length < 2;
  setOptions($("#gate-block"), Object.entries(gates.blocks).map(([name, count]) => [name, `${name} (${count} gates)`]), gates.block);
  setOptions($("#gate-signal"), [...new Set([...gates.own, gates.signal])].map((name) => [name, name || "a wire with no name"]), gates.signal);
  setOptions($("#gate-names"), gates.names.map((name) => [name, ""]));
  showBits(gates);
  showSource(gates.source);
  showDrawing(gates.svg);
}

export function start() {
  run.subscribe(show);
  onPress($("#drawing"), onDrawing);
  onEnter($("#gate-find"), (find, field) => (notice("gates"), go({ find }), field.select()));
  $("#gate-back").onclick = goBack;
  $("#gate-block").onchange = ({ target }) => go({ block: target.value });
  $("#gate-signal").onchange = ({ target }) => go({ block: shown.block, signal: target.value });
  new ResizeObserver(fit).observe($("#drawing"), { box: "border-box" });
}
