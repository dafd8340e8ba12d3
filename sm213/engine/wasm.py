"""A circuit as a WebAssembly module. It exports its memory and `run`, which has no parameters."""

from collections import Counter
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from . import layout as slots
from .design import Design
from .graph import Node
from .layout import Layout
from .netlist import Circuit
from .specialise import Specialised, Tree
from .tables import Table
from .wasm_logic import Function, load_slot, store_slot

_PAGE = 65536


def lay_out(circuit: Circuit, design: Design, columns: int, tables: Sequence[Table]) -> Layout:
    """Place the state, and records whose rows have `columns` probes."""
    end = slots.FIRST_FREE

    def take(count: int) -> int:
        nonlocal end
        end += count
        return end - count

    near = iter(range(0, slots.NEAR_BYTES, 4))
    state = {}
    for name in sorted(circuit.state, key=lambda name: name in circuit.inputs):
        place = next(near, None) if circuit.state[name].width <= 32 else None
        state[name] = 8 * take(1) if place is None else place
    memories = {
        name: take(memory.depth if memory.width > 32 else (memory.depth + 1) // 2)
        for name, memory in circuit.memories.items()
    }
    return Layout(
        state=state,
        widths={name: part.width for name, part in (circuit.state | circuit.memories).items()},
        memories=memories,
        depths={name: memory.depth for name, memory in circuit.memories.items()},
        now=take(columns),
        trace=take(columns * slots.TRACE_ROWS),
        events=take((1 + len(design.event_probes)) * slots.EVENT_ROWS),
        tables=[(take(table.size_bytes // 8), table.row_bytes) for table in tables],
        end=end,
        messages=[statement.message for statement in circuit.statements],
    )


def module(
    circuit: Circuit,
    design: Design,
    layout: Layout,
    row: Sequence[Node],
    fast: Specialised | None,
) -> str:
    """The module's text. `row` is what a trace records; without `fast`, nothing is specialised."""
    recording = f"(i64.or {load_slot(slots.TRACING)} {load_slot(slots.LOGGING)})"
    run = "(call $plain)"
    if fast:
        usual = f"(i64.eqz {recording})"
        f = Function(layout)
        for name, value in fast.inputs.items():
            type_ = f.state_type(name)
            usual = f"(i32.and {usual} ({type_}.eq {f.load_state(name)} ({type_}.const {value})))"
        run = f"(if {usual} (then (call $fast)) (else {run}))"

    return f"""(module
{'(import "host" "listener" (func $say (param i32 i64)))' if circuit.statements else ""}
(memory (export "memory") {8 * layout.end // _PAGE + 1})
(func (export "reset")
  (memory.fill (i32.const 0) (i32.const 0) (i32.const {8 * layout.now}))
  (call $power_on)
  (call $sample (i32.const {8 * layout.now})))
(func (export "run")
  {store_slot(slots.FINISHED, "(i64.const 0)")}
  {store_slot(slots.TRACE_END, f"(i64.const {8 * layout.trace})")}
  {store_slot(slots.EVENTS_END, f"(i64.const {8 * layout.events})")}
  (if (i64.ne {load_slot(slots.CYCLES_LEFT)} (i64.const 0)) (then {run}))
  (call $sample (i32.const {8 * layout.now})))
(func $plain
  (loop $next
    {"(call $messages)" if circuit.statements else ""}
    (if {load_slot(slots.LOGGING, "i32")} (then (call $log)))
    (if (result i32) {load_slot(slots.TRACING, "i32")}
      (then (call $traced_cycle {load_slot(slots.TRACE_END, "i32")}))
      (else (call $cycle)))
    {_count_down()}
    (br_if $next (i32.eqz (i32.or)))))
{_power_on(circuit, layout)}
{_sample(layout, row)}
{_log(circuit, design, layout)}
{_messages(circuit, layout)}
{_cycle(circuit, layout)}
{_cycle(circuit, layout, row)}
{_fill(layout, fast.tables if fast else [])}
{_Fast(layout, fast.root).text() if fast else ""})"""


def _count_down() -> str:
    """Use up a cycle, and leave on the stack whether it was the last."""
    return f"{_increase(slots.CYCLES_LEFT, -1)} (i64.eqz {load_slot(slots.CYCLES_LEFT)})"


def _increase(slot: int, by: int) -> str:
    return store_slot(slot, f"(i64.add {load_slot(slot)} (i64.const {by}))")


def _power_on(circuit: Circuit, layout: Layout) -> str:
    f = Function(layout)
    for name, register in circuit.state.items():
        if register.initial:
            f.emit(
                f.store_state(
                    name, f.value(circuit.graph.const(register.initial), f.state_type(name))
                )
            )
    for name, memory in circuit.memories.items():
        size, store = (8, "i64.store") if memory.width > 32 else (4, "i64.store32")
        for word, value in memory.contents.items():
            address = 8 * layout.memories[name] + size * word
            f.emit(f"({store} (i32.const {address}) (i64.const {value}))")
    return f.text("$power_on")


def _store_row(f: Function, row: Sequence[Node], first_column: int) -> None:
    for column, node in enumerate(row, first_column):
        value = f.value(node, "i64")
        f.emit(f"(i64.store offset={8 * column} (local.get $row) {value})")


def _sample(layout: Layout, row: Sequence[Node]) -> str:
    f = Function(layout)
    _store_row(f, row, 0)
    return f.text("$sample (param $row i32)")


def _log(circuit: Circuit, design: Design, layout: Layout) -> str:
    f = Function(layout)
    if design.event:
        f.emit(_increase(slots.SINCE_EVENT, 1))
        f.emit(f"(br_if 0 (i32.eqz {f.value(circuit.probes[design.event])}))")
        f.emit(f"(local.set $row {load_slot(slots.EVENTS_END, 'i32')})")
        f.emit(f"(i64.store (local.get $row) {load_slot(slots.SINCE_EVENT)})")
        _store_row(f, [circuit.probes[name] for name in design.event_probes], 1)
        f.emit(store_slot(slots.SINCE_EVENT, "(i64.const 0)"))
        f.emit(_increase(slots.EVENTS_END, 8 * (1 + len(design.event_probes))))
    return f.text("$log (local $row i32)")


def _messages(circuit: Circuit, layout: Layout) -> str:
    f = Function(layout)
    for number, (_, due, words) in enumerate(circuit.statements):
        calls = (f"(call $say (i32.const {number}) {f.value(w, 'i64')})" for w in reversed(words))
        f.emit(f"(if {f.value(due)} (then {' '.join(calls)}))")
    return f.text("$messages")


def _cycle(circuit: Circuit, layout: Layout, traced: Sequence[Node] | None = None) -> str:
    """One cycle of the whole logic, and its row of the trace. It returns whether to stop."""
    f = Function(layout)
    if traced is not None:
        _store_row(f, traced, 0)
        f.emit(_increase(slots.TRACE_END, 8 * len(traced)))
    stop = f.clock_edge(circuit.effects) or "(i32.const 0)"
    f.emit(store_slot(slots.FINISHED, stop, "i32"), stop)
    return f.text(
        f"{'$cycle' if traced is None else '$traced_cycle (param $row i32)'} (result i32)"
    )


def _fill(layout: Layout, tables: Sequence[Table]) -> str:
    """Fills the row of each table that the present cycle needs."""
    f = Function(layout)
    for table, (slot, row_bytes) in zip(tables, layout.tables, strict=True):
        row = f"(i32.mul {f.value(table.key)} (i32.const {row_bytes}))"
        for column, word in enumerate(["(i32.const 1)", *map(f.value, table.columns)]):
            f.emit(f"(i32.store offset={8 * slot + 4 * column} {row} {word})")
    return f.text("$fill")


class _Fast:
    """The clock loop over a decision tree.

    WebAssembly has no goto: code may jump forwards out of a block, or back to the top of a loop.
    So the places that leaves jump to are put in an order in which most jumps go forwards, with the
    busiest target of the others first. The few jumps left go through a table.
    """

    def __init__(self, layout: Layout, root: Tree) -> None:
        self.f = Function(layout)
        self.root = root
        self.entries = _order_entries(root)

    def text(self) -> str:
        f, names = self.f, [f"$entry{n}" for n in range(len(self.entries))]
        f.emit(f"(local.set $entry (i32.const {self.entries[self.root]}))")
        f.emit("block $done block $finished loop $top block $unusual block $unfilled")
        f.emit(*(f"block {name}" for name in reversed(names)))
        f.emit("(br_if $entry0 (i32.eqz (local.get $entry)))")
        f.emit(f"(br_table {' '.join(names)} (local.get $entry))")
        for entry, number in self.entries.items():
            f.emit("end")
            f.ready = {}
            self.body(entry, number)
        f.emit("end (call $fill)", "end (call $messages) (call $cycle)")
        f.emit(_count_down(), "i32.or br_if $done")
        self.jump(self.root, len(self.entries))
        f.emit("end end", store_slot(slots.FINISHED, "(i64.const 1)"))
        f.emit(_increase(slots.CYCLES_LEFT, -1), "end")
        return f.text("$fast (local $entry i32) (local $row i32)")

    def jump(self, target: Tree, here: int) -> None:
        number = self.entries[target]
        if number > here:
            self.f.emit(f"(br $entry{number})")
        else:
            self.f.emit(f"(local.set $entry (i32.const {number})) (br $top)")

    def body(self, tree: Tree, here: int) -> None:
        f = self.f
        if tree.successor:
            # After a store, wasmtime loads the registers afresh, which is cheaper than keeping what
            # the tests above have loaded.
            f.emit(store_slot(slots.FINISHED, "(i32.const 0)", "i32"))
            f.ready = {}
            for effect in tree.effects:
                if effect.op == "speak":
                    f.emit(f"(br_if $unusual {f.value(effect.args[0])})")
            if stop := f.clock_edge(tree.effects):
                f.emit(f"(br_if $finished {stop})")
            f.emit(_count_down(), "br_if $done")
            self.jump(tree.successor, here)
            return

        assert tree.selector
        selector = f.value(tree.selector)
        cases = sorted(tree.children, key=lambda value: -tree.children[value].weight)
        labels = {value: f"$case{len(f.lines)}_{value}" for value in cases}
        f.emit(*(f"block {labels[value]}" for value in reversed(cases)))
        if len(cases) > 2:
            table = (labels.get(value, "$unusual") for value in range(max(cases) + 2))
            f.emit(f"(br_table {' '.join(table)} {selector})")
        else:
            if len(cases) == 2:
                f.emit(f"(br_if {labels[cases[1]]} (i32.eq {selector} (i32.const {cases[1]})))")
            if len(cases) == 1 or tree.selector.may > 1:
                f.emit(f"(br_if $unusual (i32.ne {selector} (i32.const {cases[0]})))")

        before = f.ready
        for value in cases:
            f.emit("end")
            f.ready = dict(before)
            child = tree.children[value]
            if child in self.entries:
                self.jump(child, here)
            else:
                self.body(child, here)


def _order_entries(root: Tree) -> dict[Tree, int]:
    """Number the places that are jumped to, so that the jumps backwards are few."""
    entries = dict.fromkeys([root, *(tree.successor for tree in root.walk() if tree.successor)])
    jumps: Counter[tuple[Tree, Tree]] = Counter()

    def count_jumps(entry: Tree, tree: Tree) -> None:
        if tree.successor:
            jumps[entry, tree.successor] += tree.weight
        for child in tree.children.values():
            if child not in entries:
                count_jumps(entry, child)

    arrivals: Counter[Tree] = Counter()
    for entry in entries:
        count_jumps(entry, entry)
    for (_, target), weight in jumps.items():
        arrivals[target] += weight
    first = max(entries, key=lambda entry: arrivals[entry])

    after = {entry: [] if entry is first else [first] for entry in entries}
    for source, target in jumps:
        if target is not first and source is not first:
            after[target].append(source)
    while True:
        try:
            return {tree: n for n, tree in enumerate(TopologicalSorter(after).static_order())}
        except CycleError as error:
            loop = error.args[1]
            source, target = min(pairwise(loop), key=lambda jump: jumps[jump])
            after[target].remove(source)
