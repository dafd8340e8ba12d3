"""What Yosys's cells compute, as graph operations.

The reference for each is the "Internal cell library" chapter of the Yosys manual.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from .graph import Graph, Node, ones
from .simulator import UnsupportedError

#: A wire's number, or one of the constants "0", "1" and "x".
Bit = int | str
Gather = Callable[[Sequence[Bit]], Node]

#: Cells in which each output bit depends on the same bit of the inputs, so they can be cut up.
BITWISE = {"$not", "$and", "$or", "$xor", "$mux", "$pmux"}
#: The inputs of other cells whose bits affect no lower bit of the output.
UPWARDS = {"$add": "AB", "$sub": "AB", "$mul": "AB", "$neg": "A", "$shl": "A"}

_NAMES = {
    "$adff": "an asynchronous reset",
    "$tribuf": "a tristate buffer",
}


class Cell(NamedTuple):
    """A cell of a flattened netlist."""

    name: str
    type: str
    ports: dict[str, list[Bit]]
    parameters: dict[str, Any]
    source: str  #: the line of Python that made it

    def number(self, parameter: str) -> int:
        """A parameter, which the netlist has in binary; undefined bits count as 0."""
        return int(self.parameters.get(parameter, "0").replace("x", "0").strip() or "0", 2)

    def refuse(self, what: str | None = None) -> UnsupportedError:
        what = what or _NAMES.get(self.type, f"the cell type {self.type}")
        return UnsupportedError(
            f"{self.source or self.name}: the compiled engine does not support {what}"
        )

    def operand(self, port: str, width: int) -> list[Bit]:
        """An input's bits, cut or extended to `width`."""
        bits = self.ports[port]
        fill = bits[-1] if bits and self.number(f"{port}_SIGNED") else "0"
        return [*bits, *[fill] * (width - len(bits))][:width]


def bitwise_inputs(cell: Cell, low: int, high: int) -> list[list[Bit]]:
    """What bits `low` to `high` of a bitwise cell depend on: its operands, then its selects."""
    width = len(cell.ports["Y"])
    if cell.type in ("$mux", "$pmux"):
        choices = cell.ports["A"] + cell.ports["B"]
        operands = [choices[start + low : start + high] for start in range(0, len(choices), width)]
        return operands + [[select] for select in cell.ports["S"]]
    return [cell.operand(port, width)[low:high] for port in "AB" if port in cell.ports]


def bitwise(g: Graph, gather: Gather, cell: Cell, low: int, high: int) -> Node:
    """Bits `low` to `high` of a bitwise cell's output."""
    result, *others = map(gather, bitwise_inputs(cell, low, high))
    if cell.type == "$not":
        return g.not_(result, high - low)
    if cell.type in ("$mux", "$pmux"):
        count = len(others) // 2
        for choice, select in zip(others[:count], others[count:], strict=True):
            result = g.mux(select, choice, result)
        return result
    return {"$and": g.and_, "$or": g.or_, "$xor": g.xor}[cell.type](result, others[0])


def word(g: Graph, gather: Gather, cell: Cell, width: int) -> Node:
    """The lowest `width` bits of the output of any other combinational cell."""

    def pieces(bits: Sequence[Bit]) -> list[tuple[Node, int]]:
        cut = [bits[start : start + 64] for start in range(0, len(bits), 64)]
        return [(gather(piece), len(piece)) for piece in cut]

    def all_of(conditions: list[Node]) -> Node:
        return reduce(g.and_, conditions, g.one)

    def narrow(port: str, bits: int) -> Node:
        if bits > 64:
            raise cell.refuse(f"arithmetic on more than 64 bits ({cell.type} has {bits})")
        return gather(cell.operand(port, bits))

    size = 32 if width <= 32 else 64
    longest = max(len(cell.ports.get(port, ())) for port in "AB")
    match cell.type:
        case "$add" | "$sub" | "$mul":
            operation = {"$add": g.add, "$sub": g.sub, "$mul": g.mul}[cell.type]
            return g.low(operation(narrow("A", width), narrow("B", width), size), width)
        case "$neg":
            return g.low(g.sub(g.zero, narrow("A", width), size), width)
        case "$divfloor" | "$modfloor":
            size = 32 if max(longest, width) <= 32 else max(longest, width, 64)
            a, b = narrow("A", size), narrow("B", size)
            result = _quotient(g, a, b, size, signed=bool(cell.number("A_SIGNED")))
            if cell.type == "$modfloor":
                result = g.sub(a, g.mul(result, b, size), size)
            return g.low(result, width)
        case "$eq" | "$ne":
            pairs = zip(*(pieces(cell.operand(port, longest)) for port in "AB"), strict=True)
            same = all_of([g.eq(a, b) for (a, _), (b, _) in pairs])
            return same if cell.type == "$eq" else g.not_(same)
        case "$lt" | "$gt" | "$le" | "$ge":
            sign = g.const(cell.number("A_SIGNED") << longest >> 1)
            a, b = (g.xor(narrow(port, longest), sign) for port in "AB")
            less = g.lt(a, b) if cell.type in ("$lt", "$ge") else g.lt(b, a)
            return less if cell.type in ("$lt", "$gt") else g.not_(less)
        case "$reduce_and":
            return all_of([g.eq(a, g.const(ones(n))) for a, n in pieces(cell.ports["A"])])
        case "$reduce_or" | "$reduce_bool":
            return g.not_(all_of([g.eq(a, g.zero) for a, _ in pieces(cell.ports["A"])]))
        case "$reduce_xor":
            return reduce(g.xor, (gather([bit]) for bit in cell.ports["A"]), g.zero)
        case "$shl":
            amount = narrow("B", len(cell.ports["B"]))
            shifted = g.low(g.shl(narrow("A", width), g.low(amount, 6), size), width)
            return g.mux(g.lt(amount, g.const(size)), shifted, g.zero)
        case "$shr" | "$sshr" | "$shift":
            # A signed operand is first extended to the output's width. Beyond that, $sshr brings
            # in the sign, and so does Amaranth's `bit_select`, which is the only maker of $shift.
            # To do that, shift the complement of a negative number.
            bits = max(len(cell.ports["A"]), len(cell.ports["Y"]))
            amount = narrow("B", len(cell.ports["B"]))
            keeps_sign = cell.type != "$shr" and cell.number("A_SIGNED")
            if bits > 64 >= width:
                beyond = cell.ports["A"][-1:] if keeps_sign else ["0"]
                padded = cell.operand("A", bits) + beyond * (64 + -bits % 64)
                return g.low(_window(g, [piece for piece, _ in pieces(padded)], amount), width)
            value, size = narrow("A", bits), 32 if bits <= 32 else 64
            fill = gather(cell.ports["A"][-1:] * bits) if keeps_sign else g.zero
            shifted = g.shr(g.xor(value, fill), g.low(amount, 6), size)
            return g.low(g.xor(g.mux(g.lt(amount, g.const(size)), shifted, g.zero), fill), width)
    raise cell.refuse()


def _quotient(g: Graph, a: Node, b: Node, size: int, *, signed: bool) -> Node:
    """Rounded down, as in Python. Amaranth does not use it if `b` is 0."""

    def negated_if(condition: Node, value: Node) -> Node:
        return g.mux(condition, g.sub(g.zero, value, size), value)

    a_sign, b_sign = (g.field(x, size - 1, 1) if signed else g.zero for x in (a, b))
    a, b = negated_if(a_sign, a), g.or_(negated_if(b_sign, b), g.eq(b, g.zero))
    quotient, negative = g.div(a, b, size), g.xor(a_sign, b_sign)
    inexact = g.not_(g.eq(g.mul(quotient, b, size), a))
    return negated_if(negative, g.add(quotient, g.and_(negative, inexact), size))


def _window(g: Graph, words: list[Node], start: Node) -> Node:
    """The 64 bits from bit `start` on, of 64-bit words of which the last repeats for ever."""
    index, offset = g.shr(start, g.const(6), 64), g.low(start, 6)
    low = high = words[-1]
    for number, (this, following) in enumerate(pairwise(words)):
        chosen = g.eq(index, g.const(number))
        low, high = g.mux(chosen, this, low), g.mux(chosen, following, high)
    return g.or_(g.shr(low, offset, 64), g.shl(g.shl(high, g.one, 64), g.not_(offset, 6), 64))
