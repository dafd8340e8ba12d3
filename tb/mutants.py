"""Seeded faults in a core's netlist, each a small change to one cell."""

import json
import linecache
from collections.abc import Iterator
from math import ceil, sqrt
from pathlib import Path
from random import Random
from typing import NamedTuple

import sm213.hdl
from sm213.engine.netlist import Circuit, read_netlist
from sm213.engine.yosys import run_yosys, to_rtlil
from sm213.sim.cores import Core
from sm213.sim.rig import rig

_CORE = "top.design.core"
_HDL = Path(sm213.hdl.__file__).parent

_OTHER_OPERATORS = {
    "$and": ("$or", "$xor"),
    "$or": ("$and", "$xor"),
    "$xor": ("$or",),
    "$add": ("$sub", "$xor"),
    "$sub": ("$add",),
    "$eq": ("$ne",),
    "$ne": ("$eq",),
    "$lt": ("$le", "$ge"),
    "$shl": ("$shr",),
    "$reduce_or": ("$reduce_and",),
    "$reduce_and": ("$reduce_or",),
}


class Mutant(NamedTuple):
    """One cell with another operator, or with one input bit inverted or stuck."""

    name: str  #: made of the source's words and not its line numbers, so it outlasts most edits
    module: str
    cell: str
    change: str  #: an operator, "inverted", "0" or "1"
    port: str = ""
    bit: int = 0


class Netlist:
    """A core on the test bench. Only the core's own cells are ever changed."""

    def __init__(self, core: Core) -> None:
        self.design = rig(core)
        # Yosys's netlist has what the engine's own lacks: the direction of each cell's ports.
        commands = "proc -norom -noopt\nwrite_json"
        self._json = json.loads(run_yosys(to_rtlil(self.design), commands))

    def mutants(self, count: int, seed: int) -> list[Mutant]:
        """A smaller `count` gives the first few of the same list."""
        drawn = {}
        for place, cells in self._places().items():
            # One line can make a hundred cells that are much alike. They get more, but not all.
            for draw in range(ceil(4 * sqrt(len(cells)))):
                random = Random(f"{seed} {place} {draw}")
                number = random.randrange(len(cells))
                if mutant := self._draw(random, f"{place} #{number}", *cells[number]):
                    drawn[mutant.name] = mutant
        return sorted(drawn.values(), key=lambda m: Random(f"{seed} {m.name}").random())[:count]

    def _places(self) -> dict[str, list[tuple[str, str]]]:
        """The cells, by block, type, and the source line or else the signal that they make."""
        places: dict[str, list[tuple[str, str]]] = {}
        for path, module in self._json["modules"].items():
            if not path.startswith(_CORE):
                continue
            block = path.rpartition(".")[2].partition("$")[0]
            for name, cell in module["cells"].items():
                if (
                    cell["type"].startswith("$")
                    and cell["type"] != "$meminit_v2"
                    and any(_inputs(cell))
                ):
                    origin = _source_line(cell) or _signal_made(module, cell)
                    places.setdefault(f"{block}: {origin}: {cell['type']}", []).append((path, name))
        return places

    def _draw(self, random: Random, place: str, module: str, name: str) -> Mutant | None:
        cell = self._json["modules"][module]["cells"][name]
        if cell["type"] in _OTHER_OPERATORS and random.random() < 0.3:
            operator = random.choice(_OTHER_OPERATORS[cell["type"]])
            return Mutant(f"{place} becomes {operator}", module, name, operator)
        port = random.choice(sorted(_inputs(cell)))
        bit = random.randrange(len(cell["connections"][port]))
        wire = cell["connections"][port][bit]
        if wire == "x":
            return None
        change = {"0": "1", "1": "0"}.get(wire) or random.choice(("inverted", "0", "1"))
        how = change if change == "inverted" else f"stuck at {change}"
        return Mutant(f"{place} {port}[{bit}] {how}", module, name, change, port, bit)

    def circuit(self, mutant: Mutant | None = None) -> Circuit:
        """The circuit, with this fault in it."""
        modules = dict(self._json["modules"])
        if mutant:
            module = modules[mutant.module]
            cells = module["cells"] | _changed(module["cells"][mutant.cell], mutant)
            modules[mutant.module] = module | {"cells": cells}
        return read_netlist({"modules": modules}, self.design)


def _source_line(cell: dict) -> str:
    file, _, line = cell["attributes"].get("src", "").rpartition(":")
    if cell["type"] == "$dff" or not Path(file).is_relative_to(_HDL):
        return ""
    return linecache.getline(file, int(line)).partition("#")[0].strip()


def _signal_made(module: dict, cell: dict) -> str:
    """The first named signal that the cell's output reaches."""
    named = {name: net["bits"] for name, net in module["netnames"].items() if name[0] != "$"}
    while cell:
        outputs = (bits for port, bits in cell["connections"].items() if _is_output(cell, port))
        wires = set(next(outputs, ()))
        if names := [name.partition("$")[0] for name, bits in named.items() if wires & set(bits)]:
            return min(names, key=lambda name: (len(name), name))
        readers = (
            other
            for other in module["cells"].values()
            if any(wires & set(other["connections"][port]) for port in _inputs(other))
        )
        cell = next(readers, {}) if cell["type"] != "$dff" else {}
    return "(unnamed)"


def _is_output(cell: dict, port: str) -> bool:
    return cell.get("port_directions", {}).get(port) == "output"


def _inputs(cell: dict) -> Iterator[str]:
    unused = ["CLK", "ARST", "SRST"]
    if "1" not in cell["parameters"].get("CLK_ENABLE", "1"):  # a read port with no clock
        unused.append("EN")
    for port, bits in cell["connections"].items():
        if bits and not _is_output(cell, port) and port not in unused:
            yield port


def _changed(cell: dict, mutant: Mutant) -> dict[str, dict]:
    """The cells that take this one's place."""
    if not mutant.port:
        return {mutant.cell: cell | {"type": mutant.change}}
    wires, cells = list(cell["connections"][mutant.port]), {}
    if mutant.change == "inverted":
        connections = {"A": [wires[mutant.bit]], "Y": [-1]}  # no wire of Yosys's is negative
        cells["$fault"] = {"type": "$not", "connections": connections}
        cells["$fault"] |= {"parameters": {}, "attributes": {}}
    wires[mutant.bit] = -1 if cells else mutant.change
    return cells | {mutant.cell: cell | {"connections": cell["connections"] | {mutant.port: wires}}}
