// Opening, autosaving and saving. Each edit goes to the browser's storage at once, and to the
// server a moment later. Of the two drafts, the newer sound one counts.

import { $, download, fill, html, notice, recall, remember } from "./dom.js";
import * as editor from "./editor.js";
import * as run from "./run.js";
import { ask, report } from "./server.js";

const PAUSE_IN_TYPING = 250;

/** The open document: the server's description, its `key`, and the version that the text is based on. */
let open = null;
let timer = 0, lastKey = "", lastTime = 0;
let choices = 0; // of a document or a lesson; only the latest counts

const isGiven = (key = "") => key.startsWith("file-");
const isEdited = () => editor.text() !== open.text;
const isDraft = (draft) =>
  Number.isSafeInteger(draft?.time) && typeof draft.base === "string" &&
  (draft.text === null || typeof draft.text === "string");

function showButtons() {
  const edited = Boolean(open) && isEdited();
  $("#edited").textContent = !open ? "Read-only in a lesson" : edited ? "Edited" : "";
  $("#revert").hidden = !edited;
  $("#save").textContent = open?.writable ? "Save" : "Download";
  $("#save").hidden = !open;
  document.title = `${edited ? "• " : ""}${open?.name ?? "Lesson"} – SM213 explorer`;
}

function keepHere() {
  if (!isEdited()) open.base = open.version;
  lastTime = Math.max(Date.now(), lastTime + 1);
  open.draft = { text: isEdited() ? editor.text() : null, base: open.base, time: lastTime };
  remember(`draft ${open.identity}`, open.draft);
  showButtons();
}

function keepOnServer() {
  clearTimeout(timer);
  timer = 0;
  return ask("draft", { document: open.key, ...open.draft }).catch(report);
}

const load = () => run.load(open.name, editor.text());

function onEdit() {
  keepHere();
  clearTimeout(timer);
  timer = setTimeout(settle, PAUSE_IN_TYPING);
  run.expect(settle);
}

function settle() {
  if (timer) keepOnServer(), load();
}

function replaceText(text) {
  editor.show(text, open.name, { same: true });
  keepHere();
  keepOnServer();
  load();
}

/** Take the text that is on disk, with a way back. */
function revertTo(fresh) {
  if (open?.identity !== fresh.identity) return;
  const mine = editor.text(), { key, base } = open;
  open = { ...fresh, key, base: fresh.version };
  replaceText(fresh.text);
  const Undo = () => ((open.base = base), replaceText(mine));
  notice("document", `${open.name} is now as it is on disk.`, { Undo });
}

const revert = () => ask("open", { document: open.key }).then(revertTo, report);

function tellOfConflict() {
  notice("document", `${open.name} has changed on disk since you began these edits, so Save will not overwrite it.`, {
    "Download my version": () => download(open.name, editor.text()),
    "Load the newer file": revert,
  });
}

export async function save() {
  if (!open) return;
  const saving = open, text = editor.text();
  if (!saving.writable) return download(saving.name, text);
  try {
    const { version } = await ask("save", { document: saving.key, text, version: saving.base });
    if (open !== saving) return;
    if (!version) return tellOfConflict();
    Object.assign(open, { text, version, base: version });
    settle();
    keepHere();
    keepOnServer();
    if (!isEdited()) $("#edited").textContent = "Saved";
  } catch (error) {
    if (error.message) notice("document", error.message, { "Download my version": () => download(saving.name, text) });
  }
}

export async function openDocument(key = lastKey) {
  const mine = ++choices, fresh = await ask("open", { document: key });
  if (mine !== choices) return;
  settle();
  const drafts = [fresh.draft, recall(`draft ${fresh.identity}`)].filter(isDraft);
  const draft = drafts.sort((a, b) => b.time - a.time)[0];
  const text = draft?.text ?? fresh.text;
  open = { ...fresh, key, base: text === fresh.text ? fresh.version : draft.base };
  lastTime = Math.max(lastTime, draft?.time ?? 0);
  if (draft && draft !== fresh.draft) (open.draft = draft), keepOnServer();
  $("#documents").value = lastKey = key;
  history.replaceState(null, "", `#${key}`);
  remember("document", key);
  editor.show(text, open.name);
  showButtons();
  notice("document");
  if (open.writable && open.base !== open.version) tellOfConflict();
  else if (fresh.damaged.length && !draft)
    notice("document", `The autosave of ${open.name} was damaged, so this is the saved text. What is left of it is in ${fresh.damaged[0]}.`);
  await run.load(open.name, text, { other: true });
}

/** Show a lesson's program, which belongs to no document and cannot be edited. */
export function lend(name, text) {
  settle();
  choices++;
  open = null;
  $("#lent").textContent = name;
  $("#documents").value = "";
  editor.show(text, name, { readOnly: true });
  showButtons();
  notice("document");
}

/** Follow a file that is being edited elsewhere, as long as that loses nothing. */
async function onFocus() {
  const key = open?.key;
  if (!isGiven(key)) return;
  const fresh = await ask("open", { document: key });
  if (open?.key !== key || fresh.version === open.version || !fresh.text) return;
  isEdited() ? tellOfConflict() : revertTo(fresh);
}

/** Two tabs with one document show the same text, or one would autosave over the other. */
function onStorage({ key }) {
  const draft = open && key === `draft ${open.identity}` && recall(key);
  if (!isDraft(draft)) return;
  lastTime = Math.max(lastTime, draft.time);
  const adopt = (fresh) => {
    if (open?.identity !== fresh.identity) return;
    open = { ...open, ...fresh, draft, base: draft.base };
    editor.show(draft.text ?? fresh.text, open.name, { same: true });
    showButtons();
    load();
  };
  if (draft.text !== null) adopt(open);
  else ask("open", { document: open.key }).then(adopt, report);
}

export function start(documents, onChoice) {
  const groups = [...new Set(documents.map(({ group }) => group))];
  const option = ({ key, name }) => html("option", { value: key }, name);
  fill($("#documents"), html("option", { id: "lent", value: "", hidden: "" }), groups.map((label) =>
    html("optgroup", { label }, documents.filter(({ group }) => group === label).map(option))));
  const given = documents.find(({ key }) => isGiven(key))?.key;
  const wishes = [location.hash.slice(1), given, recall("document"), "examples/array_sum.s", "scratch.s"];
  lastKey = wishes.map((wish) => documents.find(({ key }) => key === wish)).find(Boolean).key;

  editor.start(onEdit);
  $("#documents").onchange = ({ target }) => (onChoice(), openDocument(target.value).catch(report));
  $("#save").onclick = save;
  $("#revert").onclick = revert;
  addEventListener("focus", () => onFocus().catch(report));
  addEventListener("storage", onStorage);
}
