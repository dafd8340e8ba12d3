// The buttons that move the run, the timeline, the keys, and the page's looks.

import { $, all, button, fill, grouped, html, prose, recall, rem, remember } from "./dom.js";
import * as documents from "./documents.js";
import * as editor from "./editor.js";
import * as gates from "./gates.js";
import * as lessons from "./lessons.js";
import * as run from "./run.js";
import * as views from "./views.js";

const press = (selector) => () => $(selector).click();
const move = (how) => () => run.isBehind() || run.move(how);
const page = (steps, how) => () => (lessons.isOpen() ? lessons.turn(steps) : move(how)());

/** [keys, what they do, the action, the button that does the same] */
const KEYS = [
  [["r", "F8"], "Run, or pause", run.runOrPause, "#run"],
  [["R", "Shift+F8"], "Run backwards", move("run-back"), "[data-move=run-back]"],
  [["p"], "Run slowly, cycle by cycle", run.playOrPause, "#play"],
  [["0"], "Restart", move("restart"), "[data-move=restart]"],
  [["c", "ArrowRight"], "Next cycle", move("cycle"), "[data-move=cycle]"],
  [["C", "ArrowLeft"], "Back one cycle", move("cycle-back"), "[data-move=cycle-back]"],
  [["s", "F10"], "Next instruction", move("instruction"), "[data-move=instruction]"],
  [["S", "Shift+F10"], "Back one instruction", move("instruction-back"), "[data-move=instruction-back]"],
  [["l"], "Next line of C", move("line"), "[data-move=line]"],
  [["L"], "Back one line of C", move("line-back"), "[data-move=line-back]"],
  [["n"], "Next line, past calls", move("over"), "[data-move=over]"],
  [["o"], "Out of this function", move("out"), "[data-move=out]"],
  [["b", "F9"], "Breakpoint on this line", () => editor.toggleBreakpoint()],
  [["PageDown"], "Next step of a lesson, or next cycle", page(1, "cycle")],
  [["PageUp"], "The same backwards", page(-1, "cycle-back")],
  [["1"], "Datapath", () => views.show("datapath")],
  [["2"], "Gates", () => views.show("gates")],
  [["3"], "Stages", () => views.show("stages")],
  [["/"], "Find a signal's gates", views.findSignal],
  [["Backspace"], "Back to the last gates", gates.goBack, "#gate-back"],
  [["f"], "Fill the window with the hardware", views.fillWindow],
  [["t"], "Light or dark", press("#theme"), "#theme"],
  [["e"], "Go to the editor", () => (views.showPane("left"), $("#text").focus())],
  [["Ctrl+s"], "Save", documents.save, "#save"],
  [["?"], "This list", press("#show-keys"), "#show-keys"],
];

const keyName = (key) =>
  ({ ArrowRight: "→", ArrowLeft: "←" })[key] ?? key.replace(/^[A-Z]$/, (letter) => `Shift+${letter.toLowerCase()}`);

function onKey(event) {
  if (event.defaultPrevented || event.altKey || $("dialog[open]")) return;
  const prefix = event.ctrlKey || event.metaKey ? "Ctrl+" : event.shiftKey && event.key.length > 1 ? "Shift+" : "";
  // Shift decides a letter's direction, whatever Caps Lock says.
  const key = event.key.length > 1 ? event.key : event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const isTyping = event.target.matches("textarea, select, input:not([type=range])");
  if (isTyping && key === "Escape") event.target.blur();
  if (isTyping && prefix !== "Ctrl+" && !/^F\d/.test(key)) return;
  const action = KEYS.find(([keys]) => keys.includes(prefix + key))?.[2];
  if (action) event.preventDefault(), action();
}

const showCore = (core) => all("#cores button").forEach((each) => (each.ariaPressed = each.dataset.core === core));

function show({ status, cycle, furthest, ends, instructions }) {
  const isMoving = run.isRunning() || run.isPlaying;
  $("#run span").textContent = isMoving ? "Pause" : "Run";
  $("#run use").setAttribute("href", isMoving ? "#i-pause" : "#i-run");
  $("#play").ariaPressed = run.isPlaying;
  for (const each of all("#moves button")) {
    const how = each.dataset.move ?? "restart";
    each.ariaDisabled = run.isBroken || (how.endsWith("back") ? !cycle : how !== "restart" && run.hasEnded());
  }
  document.body.classList.toggle("running", run.isRunning());
  showCore(run.core);

  const [headline] = status.text.split("\n");
  const isTrouble = ["fault", "limit", "warning"].includes(status.kind) && !run.isBroken;
  $("#status").className = status.kind;
  const words = headline || "Ready.";
  if ($("#status").title !== words) fill($("#status"), prose(words)).title = words; // or it is read aloud again
  $("#trouble").hidden = !isTrouble;
  $("#trouble").textContent = status.text;

  const timeline = $("#timeline");
  timeline.max = furthest;
  if (!timeline.matches(":active")) timeline.value = cycle;
  timeline.style.setProperty("--done", `${(100 * cycle) / (furthest || 1)}%`);
  fill($("#counts"), "cycle ", html("b", { id: "cycle" }, grouped(cycle)), furthest > cycle && ` of ${grouped(furthest)}${ends ? "" : "+"}`,
    " · ", html("b", {}, grouped(instructions)), instructions === 1 ? " instruction" : " instructions");
}

function startLooks() {
  const root = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  const setTheme = () => (root.dataset.theme = recall("theme") ?? (system.matches ? "dark" : "light"));
  (system.onchange = setTheme)();
  $("#theme").onclick = () => remember("theme", (root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark"));

  const splitter = $("#splitter");
  const setWidth = (pixels) => {
    splitter.ariaValueNow = Math.round(Math.min(Math.max(pixels, 16 * rem()), innerWidth * 0.6) / rem());
    root.style.setProperty("--left", `${splitter.ariaValueNow}rem`);
  };
  splitter.onpointerdown = ({ pointerId }) => splitter.setPointerCapture(pointerId);
  splitter.onpointermove = (event) => splitter.hasPointerCapture(event.pointerId) && setWidth(event.clientX - rem());
  splitter.onkeydown = (event) => {
    const way = { ArrowLeft: -2, ArrowRight: 2 }[event.key];
    if (way) event.preventDefault(), setWidth($("#left").clientWidth + way * rem());
  };
}

export function start(cores) {
  const choose = (core) => () => (showCore(core), run.setCore(core));
  fill($("#cores"), cores.map((core) => button(core[0].toUpperCase() + core.slice(1), choose(core), { "data-core": core })));
  showCore(run.core);
  all("[data-move]").forEach((each) => (each.onclick = () => run.move(each.dataset.move)));
  $("#run").onclick = run.runOrPause;
  $("#play").onclick = run.playOrPause;
  $("#timeline").oninput = ({ target }) => run.seek(+target.value);
  $("#show-keys").onclick = () => $("#keys").showModal();
  fill($("#key-list"), KEYS.map(([keys, meaning]) =>
    html("div", {}, html("dt", {}, keys.map((key) => html("kbd", {}, keyName(key)))), html("dd", {}, meaning))));
  for (const [keys, meaning, , selector] of KEYS)
    if (selector) $(selector).title = `${meaning} (${keys.map(keyName).join(" or ")})`;
  addEventListener("keydown", onKey);
  run.subscribe(show);
  startLooks();
}
