"""Names the blocks along nextpnr's critical path.

Synthesis merges the logic of all blocks, and only some names survive it: the path's two ends, its
adders, and a few wires. The rest is filled in from the design as it was before synthesis, with the
deepest route that has the same ends and takes in most of the same blocks.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import groupby
from typing import Any

#: What `tools.synthesize` puts before a block's name in a `src` attribute.
BLOCK_MARK = "block="

Json = dict[str, Any]
#: The ways to one bit: for each set of known blocks that they pass, the deepest, and its blocks.
_Routes = dict[frozenset[str], tuple[int, tuple[str, ...]]]

_BITWISE = ("$mux", "$pmux", "$bmux", "$and", "$or", "$xor", "$not")
_SHIFTS = ("$shl", "$shr", "$sshr", "$shift")


def blocks_along(steps: list[Json], before: Json, after: Json) -> list[str]:
    """`steps` are from nextpnr's report, and the others are Yosys's top modules."""
    names = _Names(after)
    first = names.of_cell(steps[0]["from"]["cell"])
    known = [names.of_net(step["net"]) for step in steps if "net" in step]
    last = names.of_cell(steps[-1]["to"]["cell"])
    first = first or known[0]
    route = _deepest_route(before, first, set(known), last) or [first, *known, last]
    return [block.removeprefix("system.") for block, _ in groupby(filter(None, route))]


def _block(*things: Json) -> str:
    """The innermost block that any of these cells or wires came from."""
    places = " ".join(thing["attributes"].get("src", "") for thing in things)
    blocks: list[str] = re.findall(rf"{BLOCK_MARK}([\w.]+)", places)
    return max(blocks, key=lambda name: name.count("."), default="")


def _pins(cell: Json, direction: str) -> list[int]:
    ports = [p for p, d in cell.get("port_directions", {}).items() if d == direction]
    return [bit for port in ports for bit in cell["connections"].get(port, ())]


def _is_clocked(cell: Json) -> bool:
    kind = cell["type"]
    if kind.startswith("$memrd"):
        return bool(int(cell["parameters"]["CLK_ENABLE"], 2))
    return "dff" in kind or kind.startswith("$mem") or not kind.startswith("$")


class _Names:
    """Finds the block behind one of nextpnr's names, if synthesis left a trace of it."""

    def __init__(self, top: Json) -> None:
        self._cells: Json = top["cells"]
        self._bits: dict[str, int] = {}
        self._wires: dict[int, list[Json]] = defaultdict(list)
        self._drivers: dict[int, list[Json]] = defaultdict(list)
        self._readers: dict[int, list[Json]] = defaultdict(list)
        for name, net in top["netnames"].items():
            for index, bit in enumerate(net["bits"], net.get("offset", 0)):
                self._bits[f"{name}[{index}]" if len(net["bits"]) > 1 else name] = bit
                self._wires[bit].append(net)
        for cell in self._cells.values():
            for direction, cells in (("output", self._drivers), ("input", self._readers)):
                for bit in _pins(cell, direction):
                    cells[bit].append(cell)

    def of_net(self, name: str) -> str:
        bit = self._bits.get(name, -1)
        return _block(*self._drivers[bit]) or _block(*self._wires[bit])

    def of_cell(self, name: str) -> str:
        """The block of a flip-flop or RAM. nextpnr may have named it after the LUT before it."""
        # It adds an ending such as `_LC` or `$CARRY`, and Amaranth's own names can have a `$` too.
        stems = (name, name.rpartition("_")[0], name.rpartition("$")[0])
        cell = next((self._cells[stem] for stem in stems if stem in self._cells), None)
        if cell is None:
            return ""
        if "LUT" in cell["type"]:
            return _block(*(c for bit in _pins(cell, "output") for c in self._readers[bit]))
        # Memories lose their places, but are named after them: "system.ram.storage.0.5".
        memory = re.match(r"([\w.]+)\.\w+(\.\d+){2}", name)
        return _block(cell) or (memory[1] if memory else "")


def _dependencies(cell: Json) -> Iterator[tuple[int, list[int]]]:
    """Each output bit of a piece of logic, and the input bits that it depends on."""
    wires, outputs = cell["connections"], _pins(cell, "output")
    for index, bit in enumerate(outputs):
        if cell["type"] in _BITWISE:
            data = [b for port in "AB" for b in wires.get(port, [])[index :: len(outputs)]]
            yield bit, data + wires.get("S", [])
        else:
            yield bit, _pins(cell, "input")


def _deepest_route(top: Json, first: str, known: set[str], last: str) -> list[str]:
    routes: dict[int, _Routes] = {}
    inputs: dict[int, list[int]] = {}
    makers: dict[int, tuple[int, str]] = {}
    ends: list[int] = []
    for cell in top["cells"].values():
        block, kind = _block(cell), cell["type"]
        if block == last and _is_clocked(cell):
            ends += _pins(cell, "input")
        if block == first and (_is_clocked(cell) or kind.startswith("$memrd")):
            routes |= {bit: {frozenset({first}): (0, (first,))} for bit in _pins(cell, "output")}
        elif not _is_clocked(cell):
            # An adder keeps its name, so one in a block that is not known is not on the path.
            slow = kind in _SHIFTS or (kind in ("$add", "$sub") and block in known)
            for bit, sources in _dependencies(cell):
                inputs[bit], makers[bit] = sources, (5 if slow else 1, block)

    for bit in TopologicalSorter(inputs).static_order():
        if bit in makers:
            more, block = makers[bit]
            best = routes.setdefault(bit, {})
            for source in inputs[bit]:
                for seen, (depth, blocks) in routes.get(source, {}).items():
                    key, route = seen | known & {block}, (depth + more, (*blocks, block))
                    best[key] = max(best.get(key, route), route)
    found = [(len(seen), *route) for bit in ends for seen, route in routes.get(bit, {}).items()]
    return [*max(found)[-1], last] if found else []
