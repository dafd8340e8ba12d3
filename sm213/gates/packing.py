"""Packs gates that lie side by side into words, so that one machine instruction does them all.

Bit 7 of a datapath has much the same gates as bit 6. So the gates of one kind that drive a word
become one wide cell, and then the same is done for each word that goes into that cell. Every gate
is kept, with its own wires: the packing affects speed, never results.
"""

from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import Any

#: For each kind of gate, the engine's cell that does the same to each bit of a word.
_CELLS = {
    "$_AND_": "$and",
    "$_OR_": "$or",
    "$_XOR_": "$xor",
    "$_NOT_": "$not",
    "$_MUX_": "$mux",
    "$_DFF_P_": "$dff",
    "$reduce_and": "$and",
    "$reduce_or": "$or",
}
#: The ports that all gates of a word have in common, and what the engine calls them.
_SHARED = {"S": "S", "C": "CLK"}
_WORD = 32

_Cell = dict[str, Any]


def packed(module: dict[str, Any]) -> dict[str, _Cell]:
    """The cells of a module of Yosys's JSON, with the engine's cells in place of its gates."""
    cells, loose = {}, {}  # the gates that are in no word yet, by their output
    for name, cell in module["cells"].items():
        ports = cell["connections"]
        if cell["type"] in _CELLS and all(ports.values()):
            loose[(ports.get("Y") or ports["Q"])[0]] = cell
        else:
            cells[name] = cell

    new_wires = count(-1, -1)  # no wire of Yosys's is negative
    nets = sorted(module["netnames"].values(), key=lambda n: (n["hide_name"], -len(n["bits"])))
    for start in [*(net["bits"] for net in nets), *([wire] for wire in loose)]:
        words = deque([start])
        while words:
            gates = [loose.pop(wire) for wire in words.popleft() if wire in loose]
            for alike in _sorted_out(gates):
                for cell in _cells(alike, new_wires):
                    cells[f"$packed${len(cells)}"] = cell
                    words += cell["connections"].values()
    return cells


def _sorted_out(gates: list[_Cell]) -> list[list[_Cell]]:
    """The gates in groups that can each be a word."""
    kinds: dict[str, list[_Cell]] = {}
    for gate in gates:
        shape = [
            bits if port in _SHARED else len(bits) for port, bits in gate["connections"].items()
        ]
        kinds.setdefault(f"{gate['type']} {shape}", []).append(gate)
    return [kind[n : n + _WORD] for kind in kinds.values() for n in range(0, len(kind), _WORD)]


def _cells(gates: list[_Cell], new_wires: Iterator[int]) -> Iterator[_Cell]:
    """What does the work of these gates."""
    first = gates[0]

    def word(port: str, pin: int = 0) -> list[Any]:
        return [gate["connections"][port][pin] for gate in gates]

    def cell(**ports: list[Any]) -> _Cell:
        parameters = {"CLK_POLARITY": "1"}
        return first | {
            "type": _CELLS[first["type"]],
            "connections": ports,
            "parameters": parameters,
        }

    if not first["type"].startswith("$reduce"):
        ports = first["connections"].items()
        yield cell(**{_SHARED.get(p, p): bits if p in _SHARED else word(p) for p, bits in ports})
    elif (pins := len(first["connections"]["A"])) > len(gates):
        yield from gates  # the engine takes all the inputs of each as a word
    else:
        so_far = word("A")
        for pin in range(pins):
            output = word("Y") if pin == pins - 1 else [next(new_wires) for _ in gates]
            yield cell(A=so_far, B=word("A", pin), Y=output)
            so_far = output
