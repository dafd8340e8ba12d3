// The three views of the hardware, and the first of them: the datapath.

import * as charts from "./charts.js";
import { $, all, drawing, fill, html, onPress, prose, span } from "./dom.js";
import * as gates from "./gates.js";
import * as run from "./run.js";

const HINTS = {
  datapath: "Click a block for its gates, or a wire for its waveform",
  gates: "Click a bit to ask why, or a gate for its source",
  stages: "Click a column to go to that cycle",
};

/** `wanted` says which gates to show, if not those that were shown last. */
export function show(name, wanted) {
  for (const tab of all("#views button")) {
    tab.ariaSelected = tab.dataset.view === name;
    $(`#${tab.dataset.view}`).hidden = tab.dataset.view !== name;
  }
  $("#hint").textContent = HINTS[name];
  run.view.datapath = name === "datapath" || null;
  if (wanted) gates.want({ ...wanted });
  run.view.gates = name === "gates" ? gates.wanted() : null;
  charts.measure();
  return run.look();
}

export function findSignal() {
  show("gates");
  $("#gate-find input").select();
}

const PANES = ["left", "strip", "right"];
const isShown = (pane) => !document.body.classList.contains(`no-${pane}`);

export function showPane(pane, shown = true) {
  document.body.classList.toggle(`no-${pane}`, !shown);
  $(`[data-pane=${pane}]`).ariaPressed = shown;
}

export function fillWindow() {
  const shown = !PANES.some(isShown);
  PANES.forEach((pane) => showPane(pane, shown));
}

let diagrams = {}, drawnCore = "";

function showDatapath({ core, datapath: { active, text, activities } }) {
  const box = $("#diagram"), lit = new Set(active);
  if (drawnCore !== core) fill(box, drawing(diagrams[(drawnCore = core)]));
  for (const part of all("[data-id]", box)) part.classList.toggle("on", lit.has(part.dataset.id));
  for (const label of all("[data-text]", box)) {
    const words = text[label.dataset.text] ?? "";
    if (label.textContent !== words) label.textContent = words;
  }
  $("#transfers").dataset.core = core;
  fill($("#transfers"), html("div", {}, activities.map(({ stage, instruction, transfers }) =>
    html("div", { class: "activity" }, span(`stage ${stage.toLowerCase()}`, stage),
      html("ul", {}, (transfers.length ? transfers : [instruction]).map((line) => html("li", {}, prose(line))))))));
}

function onDiagram({ target }) {
  const part = target.closest("[data-id]");
  const { block, probe } = part?.dataset ?? {};
  if (block || (probe && part.matches(".dp-node"))) {
    show("gates", block ? { block } : { find: probe });
    $("#drawing").focus();
  } else if (probe) {
    showPane("strip");
    charts.addSignals(run.signals.filter((name) => name === probe || name.startsWith(`${probe}.`)));
  }
}

export function start(coresDiagrams) {
  diagrams = coresDiagrams;
  onPress($("#diagram"), onDiagram);
  all("#views button").forEach((tab) => (tab.onclick = () => show(tab.dataset.view)));
  run.subscribe((state) => state.datapath && showDatapath(state));
  gates.start();
  const cramped = matchMedia("(max-width: 1180px) or (max-height: 730px)");
  cramped.onchange = () => cramped.matches && showPane("strip", false);
  for (const pane of PANES) {
    showPane(pane, pane !== "strip" || !cramped.matches);
    $(`[data-pane=${pane}]`).onclick = () => showPane(pane, !isShown(pane));
  }
  let widths = "";
  const resizes = new ResizeObserver(() => {
    if (widths === (widths = `${$("#hardware").clientWidth} ${$("#strip").clientWidth}`)) return;
    charts.measure();
    if (!run.isBehind()) run.look();
  });
  all("#hardware, #strip").forEach((card) => resizes.observe(card));
}
