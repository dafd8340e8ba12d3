// The editor: a transparent textarea, over a coloured copy of the lines that are in view.

import { $, button, classes, fill, html, prose, redraw, span } from "./dom.js";
import { highlight } from "./highlight.js";

const area = $("#text");
let lines = [[]], previous = "", current = 0, problems = [];

export let isC = false;
/** The numbers of the lines that have breakpoints. */
export const breakpoints = new Set();
export const text = () => area.value;
export const coloured = (pieces) => pieces.map(([kind, part]) => (kind ? span(kind, part) : part));

const lineHeight = () => parseFloat(getComputedStyle(area).lineHeight);
const lineAt = (source, offset) => source.slice(0, offset).split("\n").length;

/** A wavy line under the word that starts at this offset of a line. */
function squiggle(line, offset) {
  const blank = (part) => part.replace(/[^\t]/g, " ");
  return span("squiggle", blank(line.slice(0, offset)), html("u", {}, blank(line.slice(offset).match(/^\w+/)?.[0] ?? "  ")));
}

function paint() {
  const { scrollTop, scrollLeft } = area, height = lineHeight(), first = Math.floor(scrollTop / height);
  const shown = lines.slice(first, first + area.clientHeight / height + 2);
  const rows = shown.map((pieces, n) => {
    const line = first + n + 1, problem = problems.find((found) => found.line === line);
    const kind = classes({ current: line === current, wrong: problem, break: breakpoints.has(line) });
    const mark = problem && squiggle(pieces.map(([, part]) => part).join(""), problem.column - 1);
    const code = html("div", { style: `translate: ${-scrollLeft}px` }, coloured(pieces), mark);
    return [html("div", { class: kind, "data-line": line }, line), html("div", { class: kind }, code)];
  });
  [$("#gutter"), $("#painted")].forEach((box, side) => {
    box.firstChild.style.translate = `0 ${first * height - scrollTop}px`;
    redraw(box.firstChild, rows.map((row) => row[side]));
  });
}

function scrollTo(line) {
  const height = lineHeight(), top = (line - 1) * height;
  if (top < area.scrollTop || top + 2 * height > area.scrollTop + area.clientHeight)
    area.scrollTop = top - area.clientHeight / 3;
}

/** Breakpoints move with their lines when lines are added or removed above them. */
function moveBreakpoints(before, after) {
  const old = before.split("\n"), now = after.split("\n"), added = now.length - old.length;
  if (!added) return;
  let tail = 0, head = 0;
  while (tail < Math.min(old.length, now.length) && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  while (head < old.length && old[head] === now[head]) head++;
  const kept = [...breakpoints].flatMap((line) =>
    line > old.length - tail ? [line + added] : line <= head + 1 ? [line] : []);
  breakpoints.clear();
  kept.forEach((line) => breakpoints.add(line));
}

function changed() {
  moveBreakpoints(previous, area.value);
  lines = highlight((previous = area.value), isC ? "c" : "assembly");
  current = 0;
  paint();
}

/** Show another program, or with `same`, another version of this one. */
export function show(source, name, { same = false, readOnly = false } = {}) {
  isC = /\.c$/i.test(name);
  area.readOnly = readOnly;
  if (area.value !== source) area.value = source;
  if (!same) {
    breakpoints.clear();
    area.setSelectionRange(0, 0);
    area.scrollTo(0, 0);
  }
  changed();
}

export function setCurrent(line) {
  if (line === current) return;
  if (line && (current || document.activeElement !== area)) scrollTo(line);
  current = line;
  paint();
}

function goTo({ line, column }) {
  const above = area.value.split("\n").slice(0, Math.max(line - 1, 0));
  const offset = above.reduce((sum, each) => sum + each.length + 1, Math.max(column - 1, 0));
  area.focus();
  area.setSelectionRange(offset, offset);
  scrollTo(line);
}

export function setProblems(errors, warnings = []) {
  problems = errors;
  const error = (found) =>
    button([found.line > 0 && html("b", {}, `Line ${found.line}: `), prose(found.message), span("advice", prose(found.hint))],
      () => goTo(found), { class: "error" });
  fill($("#problems"), errors.map(error), warnings.map((words) => html("pre", { class: "warning" }, words)));
  paint();
}

export function toggleBreakpoint(line) {
  line ??= document.activeElement === area || !current ? lineAt(area.value, area.selectionStart) : current;
  if (!breakpoints.delete(line)) breakpoints.add(line);
  paint();
}

/** Tab and Enter indent. A `}` goes back by a level, and a label to the margin. */
function onKey({ key, shiftKey, ctrlKey, metaKey, altKey, isComposing }) {
  if (area.readOnly || ctrlKey || metaKey || altKey || isComposing) return;
  const { selectionStart: caret, selectionEnd, value } = area;
  const before = value.slice(caret && value.lastIndexOf("\n", caret - 1) + 1, caret);
  const put = (typed, erased = 0) => {
    area.selectionStart = caret - erased;
    return !document.execCommand("insertText", false, typed); // which, unlike a new value, can be undone
  };
  if (key === "Tab" && !shiftKey && caret === selectionEnd) return put(" ".repeat(4 - (before.length % 4)));
  if (key === "Enter") {
    const indent = before.match(isC ? /^\s*/ : /^(\w+:)?\s*/)[0].replace(/\S/g, " ");
    return put(`\n${indent}${isC && /\{\s*$/.test(before) ? "    " : ""}`);
  }
  if (key === "}" && isC && /^ {4,}$/.test(before)) return put("}", 4);
  if (key === ":" && !isC && /^\s+\w+$/.test(before)) return put(`${before.trim()}:`, before.length);
}

export function start(onEdit) {
  area.oninput = () => (changed(), onEdit());
  area.onscroll = paint;
  area.onkeydown = onKey; // a handler that gives false has dealt with the key
  $("#gutter").onpointerdown = ({ target }) => target.dataset.line && toggleBreakpoint(+target.dataset.line);
  new ResizeObserver(() => (current && document.activeElement !== area && scrollTo(current), paint())).observe(area);
}
