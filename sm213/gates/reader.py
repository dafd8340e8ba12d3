"""Reads a core's gates, names and lines of source out of Yosys's netlist."""

import re
from collections.abc import Iterator
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from sm213.engine.cells import Bit, Cell
from sm213.engine.netlist import STATEMENTS, Flat
from sm213.engine.yosys import CLOCK, input_port, probe_port
from sm213.sim.cores import Core
from sm213.sim.instruction_probe import SHOWN

from .model import CONSTANTS, TOP, Gate, Kind, Netlist, Signal
from .synthesis import CORE

#: Each of Yosys's gates, and its inputs in our order.
_KINDS: dict[str, tuple[Kind, str]] = {
    "$_AND_": ("and", "AB"),
    "$_OR_": ("or", "AB"),
    "$_XOR_": ("xor", "AB"),
    "$_NOT_": ("not", "A"),
    "$_MUX_": ("mux", "ABS"),
    "$_DFF_P_": ("flip-flop", "D"),
    "$reduce_and": ("and", "A"),
    "$reduce_or": ("or", "A"),
}
_ADDER = re.compile(r"(.*\.adder\[\d+\])\.(\w+)")


def read_netlist(yosys: dict[str, Any], core: Core) -> Netlist:
    """The core's part of what `synthesis.synthesized` gives."""
    return _Reader(yosys, core).netlist


def _plain(name: str) -> str:
    """A name as waveforms have it, and without the number that Amaranth adds to a second use."""
    return re.sub(r"\[(\d+)\]", r"_\1", re.sub(r"\$\d+", "", name)).replace("__", ".")


class _Reader:
    def __init__(self, yosys: dict[str, Any], core: Core) -> None:
        self.flat = flat = Flat(yosys)
        self.probes: dict[str, dict[str, str]] = yosys["probes"]
        self.numbers: dict[Bit, int] = {"0": 0, "1": 1}
        self.files: dict[str, str] = {}
        self.numbered: dict[str, str] = yosys["files"]
        inside = f"top.{CORE}."
        paths = [name.removeprefix(inside) for name in yosys["modules"] if name.startswith(inside)]
        self.paths = sorted(paths, key=len, reverse=True)

        cells = (cell for cell in flat.cells if cell.name.startswith(f"{CORE}."))
        gates = self.ordered([self.gate(cell) for cell in cells if cell.type not in STATEMENTS])
        held = {name: self.nets(flat.ports[input_port(name)]) for name in yosys["inputs"]}
        stored = {gate.output for gate in gates if gate.kind == "flip-flop"}
        for name, bits in self.names():
            if stored.issuperset(nets := self.nets(bits)):
                held[f"core.{name}"] = nets
        self.netlist = Netlist(core.name, gates, self.signals(gates, held), held, self.files)

    def nets(self, bits: list[Bit]) -> list[int]:
        return [self.numbers.setdefault(bit, len(self.numbers)) for bit in bits]

    def names(self) -> Iterator[tuple[str, list[Bit]]]:
        for name, bits in self.flat.names.items():
            if name.startswith(f"{CORE}.") and bits and bits != self.flat.ports[CLOCK]:
                yield name.removeprefix(f"{CORE}."), bits

    def block(self, name: str) -> str:
        """The block that a cell or a wire of the core lies in, by its name in Yosys."""
        return next((_plain(path) for path in self.paths if name.startswith(f"{path}.")), TOP)

    def gate(self, cell: Cell) -> Gate:
        if cell.type not in _KINDS:
            raise cell.refuse()
        kind, ports = _KINDS[cell.type]
        name = cell.name.removeprefix(f"{CORE}.")
        inputs = self.nets([bit for port in ports for bit in cell.ports[port]])
        if cell.type == "$reduce_and":
            inputs.reverse()  # so that a pattern reads downwards from its highest bit
        (output,) = self.nets(cell.ports["Q" if kind == "flip-flop" else "Y"])
        adder = found.groups() if (found := _ADDER.fullmatch(name)) else ()
        return Gate(kind, tuple(inputs), output, self.block(name), *self.place(cell), *adder)

    def place(self, cell: Cell) -> tuple[str, int]:
        """The first of a cell's lines that is the design's own."""
        found = re.search(r"([^|]+\.py):(\d+)", cell.source)
        if not found:
            return "", 0
        file = found[1]
        if path := self.numbered.get(file):
            self.files[file := Path(path).name] = path
        return file, int(found[2])

    def ordered(self, gates: list[Gate]) -> list[Gate]:
        """The gates in an order to evaluate them in, each with a line."""
        made = {gate.output: gate for gate in gates}
        needs = {g.output: () if g.kind == "flip-flop" else g.inputs for g in gates}
        order = [net for net in TopologicalSorter(needs).static_order() if net in made]
        # A gate that Amaranth's library or one of Yosys's tidyings made serves a line next to it.
        for net in [*reversed(order), *order]:
            gate = made[net]
            for other in (made[n] for n in gate.inputs if n in made):
                if other.block == gate.block and bool(gate.line) != bool(other.line):
                    known, unknown = (gate, other) if gate.line else (other, gate)
                    made[unknown.output] = unknown._replace(file=known.file, line=known.line)
        return [made[net] for net in order]

    def signals(self, gates: list[Gate], held: dict[str, list[int]]) -> list[Signal]:
        """The signals that waveforms have, and then those inside the blocks."""
        blocks = {_plain(path) for path in self.paths}
        live = {0, 1, *(gate.output for gate in gates), *(n for ns in held.values() for n in ns)}
        found: dict[str, Signal] = {}
        meanings: dict[tuple[int, ...], dict[int, str]] = {}

        def add(name: str, block: str, bits: list[Bit]) -> None:
            nets = tuple(self.nets(bits))
            if live.issuperset(nets):
                found.setdefault(name, Signal(name, block, nets, meanings.get(nets, {})))

        for name, names in self.probes.items():
            if not name.startswith("rig.") and name.rpartition(".")[2] != SHOWN:
                bits = self.flat.ports[probe_port(name)]
                if names:
                    meanings[tuple(self.nets(bits))] = {int(n): text for n, text in names.items()}
                owners = [block for block in blocks if name.startswith(f"{block}.")]
                add(name, max(owners, key=len, default=TOP), bits)

        # The core's module has a wire for each port of each block, and only a few of its own.
        wires = sorted(self.names(), key=lambda wire: self.block(wire[0]) == TOP)
        parts = (re.fullmatch(r"(.*)(\.\w+|\[\d+\])", name) for name, _ in wires)
        wholes = {_plain(part[1]) for part in parts if part}  # their fields stand for them
        named = {net for signal in found.values() for net in signal.nets} | set(range(CONSTANTS))
        for raw, bits in wires:
            name, block = _plain(raw), self.block(raw)
            if name in wholes or re.search(r"(^|\.)(port(\$|__)|storage\[)", raw):
                continue
            if block != TOP or name.startswith("debug.") or not named.issuperset(self.nets(bits)):
                add(name, block, bits)
                named.update(self.nets(bits))

        def rank(signal: Signal) -> tuple[bool, bool]:
            """Reports only repeat what other signals say, so they come last."""
            return signal.name.startswith(("retired.", "debug.")), signal.block != TOP

        return sorted(found.values(), key=rank)
