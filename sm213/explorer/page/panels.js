// The present instruction, the machine code, registers, memory, the stack and the console.

import { $, all, button, classes, fill, hex, html, onEnter, redraw, reveal, span } from "./dom.js";
import * as editor from "./editor.js";
import { highlight } from "./highlight.js";
import * as run from "./run.js";
import { report } from "./server.js";
import { showPane } from "./views.js";

const code = (text, language = "assembly") => editor.coloured(highlight(text, language)[0]);

function toggler(set, member, label) {
  const toggle = ({ currentTarget }) =>
    (currentTarget.ariaPressed = !set.delete(member) && Boolean(set.add(member)));
  const attributes = { "aria-pressed": `${set.has(member)}`, "aria-label": label, title: label };
  return button("", toggle, { class: "dot", "data-key": label, tabindex: -1, ...attributes });
}

function showNow({ here, core }) {
  const part = (kind, title, ...content) => html("div", { class: kind }, span("title", title), span("content", content));
  const field = ({ digits, name, letters, bits, meaning }) =>
    html("span", { class: "field", title: `${name} = ${bits}: ${meaning}` },
      span("digits", digits), span("meaning", name === "opcode" ? "op" : /[a-z-]/.test(letters) ? letters[0] : "fun"));
  fill($("#now"),
    editor.isC && part("line", here.line ? `C, line ${here.line}` : "C", here.line ? code(here.source, "c") : span("comment", "start-up or library code")),
    part("instruction", `${run.hasEnded() ? "Stopped" : core === "pipelined" ? "Next to finish," : "Instruction"} at 0x${hex(here.address, 1)}`, code(here.text)),
    part("bytes", "Bytes", here.fields.length ? here.fields.map(field) : here.bytes),
    part("effect", "Effect", here.effect));
}

let drawnListing = "";

function showListing({ listing, here, occupants }) {
  const box = $("#listing"), wanted = JSON.stringify([listing, editor.isC, [...run.addresses]]);
  if (wanted !== drawnListing) {
    drawnListing = wanted;
    redraw(box, listing.map((row, n) => [
      row.label && html("div", { class: "heading name" }, `${row.label}:`),
      editor.isC && row.line > 0 && row.line !== listing[n - 1]?.line &&
        html("div", { class: "heading comment", "data-line": row.line }, row.source),
      html("div", { class: "row", "data-address": row.address, "data-line": row.line },
        toggler(run.addresses, row.address, `Break at ${hex(row.address, 1)}`),
        span("address", hex(row.address, 1)), span("bytes", row.bytes),
        span("text", code(row.text), row.comment && span("comment", `  # ${row.comment}`)), span("badges")),
    ]));
  }
  for (const row of box.children) {
    row.classList.toggle("current", +row.dataset.address === here.address);
    row.classList.toggle("related", editor.isC && here.line > 0 && +row.dataset.line === here.line);
  }
  all(".badges:not(:empty)", box).forEach((badges) => fill(badges));
  for (const [stage, address] of Object.entries(occupants))
    box.querySelector(`[data-address="${address}"] .badges`)
      ?.append(html("span", { class: `stage ${stage}`, title: stage }, stage[0].toUpperCase()));
  reveal(box, box.querySelector(".current"));
}

/** A word's hex digits, as a button that lets the user type another value. */
function editable({ value, was, padding = [] }, name, place) {
  const digits = hex(value).match(/../g).map((pair, n) => (padding.includes(n) ? span("padding", pair) : pair));
  const edit = ({ currentTarget: shown }) => {
    const field = html("input", { value: `0x${hex(value, 1)}`, "aria-label": `New value of ${name}`, "data-key": name });
    const form = onEnter(html("form", { class: "value" }, field), (text) => run.change("edit", { ...place, value: text }));
    field.addEventListener("keydown", ({ key }) => key === "Escape" && run.look());
    shown.replaceWith(form);
    field.select();
  };
  const title = was === null ? `Set ${name}` : `Was ${hex(was)}`;
  return button(digits, edit, { class: "value", "data-key": name, title, tabindex: -1 });
}

const rowClass = ({ was }) => classes({ row: true, changed: was !== null });

const wordRow = (word) =>
  html("div", { class: rowClass(word), "data-address": word.address },
    toggler(run.words, word.address, `Stop after a write to ${hex(word.address, 1)}`),
    span("address", hex(word.address, 1)), html("span", { class: "label", title: word.name }, word.name),
    editable(word, `m[0x${hex(word.address, 1)}]`, { address: word.address }),
    html("span", { class: "meaning", title: word.meaning }, word.meaning));

function showRows(panel, ...rows) {
  const box = $(`${panel} .rows`);
  redraw(box, rows);
  reveal(box, box.querySelector(".changed"));
}

function showMemoryFrom(address) {
  run.view.memory = address;
  if (address === null) $("#find-word input").value = "";
  run.look().then(() => $("#memory .rows").scrollTo(0, 0));
}

function showData({ pc, registers, memory, stack }) {
  $("#pc").textContent = `pc ${hex(pc)}`;
  showRows("#registers", registers.map((word, n) =>
    html("div", { class: rowClass(word) }, span("register", `r${n}`), editable(word, `r${n}`, { register: n }),
      span("meaning", word.meaning), word.was !== null && span("was", `was ${hex(word.was, 1)}`))));

  const more = (text, address) => button(text, () => showMemoryFrom(address), { class: "more", "data-key": text, "data-from": address });
  showRows("#memory", run.view.memory != null && more("Back to the program's data", null),
    memory.rows.length ? memory.rows.map(wordRow) : html("p", { class: "empty" }, "No data yet."),
    memory.next !== null && more("More", memory.next));

  $("#stack").hidden = !stack;
  if (stack)
    showRows("#stack", !stack.frames.length && html("p", { class: "empty" }, "Empty."), stack.frames.map(({ name, variables, rows }) => [
      name && html("div", { class: "frame" }, span("name", name), variables.map((text) => span("variable", text))),
      rows.map(wordRow),
    ]), stack.next !== null && more("Show the rest in Memory", stack.next));
}

let wasWaiting = false;

function showConsole({ console: pieces, status }) {
  const output = $("#output"), before = output.textContent, isWaiting = status.kind === "input";
  if (before !== pieces.map(({ text }) => text).join("")) {
    fill(output, pieces.map(({ kind, text }) => span(kind, text)));
    output.scrollTop = output.scrollHeight;
  }
  $("#console").classList.toggle("waiting", isWaiting);
  if (isWaiting && !wasWaiting) showPane("right"), $("#input input").focus();
  wasWaiting = isWaiting;
}

/** A list is one stop for Tab. The arrow keys move among its buttons. */
function moveWithin(event) {
  const box = event.currentTarget, row = event.target.closest(".row");
  const rows = all(".row", box), buttons = row ? all("button", row) : [];
  const down = { ArrowDown: 1, ArrowUp: -1 }[event.key], right = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (event.target.matches("input") || !(down || (right && row))) return;
  const column = buttons.indexOf(event.target);
  const next = right ? row : row ? rows[rows.indexOf(row) + down] : box.querySelector(".current") ?? rows[0];
  if (next) all("button", next).at(right ? (column + right) % buttons.length : column)?.focus();
  event.preventDefault();
}

export function start() {
  run.subscribe((state) => {
    editor.setCurrent(run.isBroken ? 0 : state.here.line);
    [showNow, showListing, showData, showConsole].forEach((show) => show(state));
  });
  all(".rows").forEach((box) => Object.assign(box, { tabIndex: 0, onkeydown: moveWithin }));
  onEnter($("#find-word"), (place) => place.trim()
    ? run.about("find", { place }).then(({ address }) => showMemoryFrom(address), report)
    : showMemoryFrom(null));
  onEnter($("#input"), (line, field) => (run.change("feed", { input: `${line}\n` }), (field.value = "")));
  $("#end-input").onclick = () => run.change("feed", { input: "" });
}
