// This tab's run. Requests go one at a time, and each answer is a whole state to draw.

import { notice } from "./dom.js";
import * as editor from "./editor.js";
import { GONE, ask, report } from "./server.js";

const SLOW_CYCLE = 600; // milliseconds

export const tab = crypto.randomUUID();
/** What the server is to send besides the usual. Each panel keeps its own entries. */
export const view = {};
/** Breakpoints on instructions, and watched words. */
export const addresses = new Set(), words = new Set();
export let state = null, core = "", signals = [];
export let isBroken = false, isPlaying = false;

const listeners = [];
let isStale = false; // the server did not answer when it was sent the program
let program = null, queue = Promise.resolve(), waiting = 0, loads = 0, pendingEdit = null, playTimer = 0;

export const subscribe = (listener) => listeners.push(listener);
export const isRunning = () => state?.status.kind === "running";
export const hasEnded = () => ["halt", "fault"].includes(state?.status.kind);

function publish() {
  document.body.classList.toggle("broken", isBroken);
  if (state) listeners.forEach((listener) => listener(state));
}

function inTurn(job) {
  document.body.ariaBusy = ++waiting > 0;
  queue = queue.then(job).catch((error) => {
    isPlaying = false;
    report(error);
  }).finally(() => (document.body.ariaBusy = --waiting > 0));
  return queue;
}

async function loadNow() {
  isStale = true;
  const answer = await ask("load", { tab, core, ...program, view }).catch((error) => {
    if (!error.message) throw error;
    return { problems: [{ line: 0, column: 0, message: error.message, hint: "" }] };
  });
  isStale = false;
  editor.setProblems(answer.problems, answer.warnings);
  isBroken = !answer.state;
  if (answer.state) ({ state, signals } = answer);
  publish();
}

/** A request about this tab's run. A server that has restarted is given the program again. */
export async function about(name, fields) {
  try {
    return await ask(name, { tab, ...fields });
  } catch (error) {
    if (error.status !== GONE) throw error;
    await loadNow();
    notice("restarted", "The server no longer had this run, so it has started afresh.");
    return ask(name, { tab, ...fields });
  }
}

/** Send a request whose answer is a state. A move that is not over is asked for more. */
export function change(name, fields) {
  pendingEdit?.();
  return inTurn(async () => {
    if (isStale) await loadNow();
    if (isBroken || !program) return;
    const points = { lines: [...editor.breakpoints], addresses: [...addresses], words: [...words] };
    ({ state } = await about(name, { ...fields, points, view }));
    if (state.status.kind !== "ready") isPlaying = false;
    if (fields.how || name !== "move") notice("request");
    publish();
    if (isRunning() && waiting === 1) change("move", { how: "more" });
  });
}

/** `settle` must be called before the next move, as the text has changed. */
export const expect = (settle) => (pendingEdit = settle);

/** Start a run of this text. With `other`, it is not just an edit of the last program. */
export function load(name, text, { other = false, onCore } = {}) {
  const mine = ++loads;
  isPlaying = false;
  return inTurn(() => {
    [program, core] = [{ name, text }, onCore ?? core];
    addresses.clear();
    if (other) words.clear(), delete view.memory;
    document.body.classList.toggle("c", editor.isC);
    if (mine === loads || other) return loadNow(); // or else more has been typed since
  });
}

export function setCore(name) {
  pendingEdit?.();
  isPlaying = false;
  return inTurn(() => ((core = name), program && loadNow()));
}

export const look = () => change("move", {});

export function move(how, fields = {}) {
  isPlaying = false;
  return change("move", { how, ...fields });
}

/** Are moves being made faster than they can be shown, as by a key that is held down? */
export const isBehind = () => waiting > 1;

export function runOrPause() {
  if (isRunning() || isPlaying) return move("pause");
  if (hasEnded()) move("restart");
  return move("run");
}

export function playOrPause() {
  clearTimeout(playTimer);
  isPlaying = !isPlaying;
  const tick = async () => {
    if (isPlaying) await change("move", { how: hasEnded() ? "restart" : "cycle" });
    clearTimeout(playTimer);
    if (isPlaying) playTimer = setTimeout(tick, SLOW_CYCLE);
  };
  publish();
  tick();
}

let sought = null;

/** Go to a cycle. Of those asked for while a request is under way, only the last counts. */
export async function seek(cycle) {
  const isSeeking = sought !== null;
  sought = cycle;
  if (isSeeking) return;
  for (let reached = null; reached !== sought; ) await move("go", { cycle: (reached = sought) });
  sought = null;
}
