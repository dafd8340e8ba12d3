"""Logic as a graph of operations on unsigned words of up to 64 bits.

Equal expressions are the same node, and each node knows which of its bits are certain. Building
a node simplifies it, so rebuilding a graph with a few more bits known is all that it takes to
specialise it.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

#: What is known of a value: the bits that must be 1, and the bits that may be 1.
Bits = tuple[int, int]
#: The operations that do something, and have no value.
EFFECTS = ("update", "write", "stop", "speak")


def ones(width: int) -> int:
    """A mask of the lowest `width` bits."""
    return (1 << width) - 1


class Node:
    """An operation on `args`. `param` is a constant's value, a width, or a name."""

    __slots__ = ("args", "may", "must", "op", "param")

    def __init__(self, op: str, args: tuple["Node", ...], param: Any, bits: Bits) -> None:
        self.op, self.args, self.param = op, args, param
        self.must, self.may = bits

    @property
    def fixed(self) -> bool:
        """Is it a constant? Then `must` is its value."""
        return self.op == "const"


def in_order(roots: Iterable[Node]) -> list[Node]:
    """All that the roots depend on, each node after its arguments."""
    order: list[Node] = []
    seen: set[Node] = set()
    stack = [iter(roots)]
    parents: list[Node] = []
    while stack:
        for node in stack[-1]:
            if node not in seen:
                seen.add(node)
                parents.append(node)
                stack.append(iter(node.args))
                break
        else:
            stack.pop()
            if parents:
                order.append(parents.pop())
    return order


class Graph:
    """Makes nodes. `add`, `sub`, `mul` and `shl` wrap at `size` bits, which is 32 or 64."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[str, tuple[Node, ...], Any], Node] = {}
        self._rebuilt: dict[tuple[str, tuple[Node, ...], Any], Node] = {}
        self.zero, self.one = self.const(0), self.const(1)

    def _make(self, op: str, args: tuple[Node, ...], param: Any, must: int, may: int) -> Node:
        if must == may:
            op, args, param = "const", (), must
        node = self._nodes.get((op, args, param))
        if node is None:
            node = self._nodes[op, args, param] = Node(op, args, param, (must, may))
        return node

    # Leaves.

    def const(self, value: int) -> Node:
        return self._make("const", (), value, value, value)

    def state(self, name: str, width: int) -> Node:
        """The present value of a register or an input."""
        return self._make("state", (), name, 0, ones(width))

    def read(self, address: Node, memory: tuple[str, int]) -> Node:
        """A word of the memory with this name and width. The address must be in range."""
        return self._make("read", (address,), memory, 0, ones(memory[1]))

    def row(self, key: Node, table: int) -> Node:
        """Where the row for `key` lies in one of the tables of `tables.py`."""
        return self._make("row", (key,), table, 0, ones(32))

    def lookup(self, row: Node, column: tuple[int, int, int]) -> Node:
        """A word of a row. `column` is its number, and then what is known of its bits."""
        return self._make("lookup", (row,), column, *column[1:])

    def known(self, a: Node, bits: Bits) -> Node:
        """`a` itself, in a place where more is known about it."""
        must, may = a.must | bits[0], a.may & bits[1]
        if (must, may) == (a.must, a.may):
            return a
        inner = a.args[0] if a.op == "known" else a
        return self._make("known", (inner,), (must, may), must & may, may)

    # Bitwise operations. A constant operand is always the second.

    def and_(self, a: Node, b: Node) -> Node:
        if a.fixed:
            a, b = b, a
        if a is b or not a.may & ~b.must:
            return a
        if not b.may & ~a.must:
            return b
        if self._is_not(a) and self._is_not(b):
            return self.not_(self.or_(a.args[0], b.args[0]))
        if b.fixed and a.op == "and_" and a.args[1].fixed:
            return self.and_(a.args[0], self.const(a.args[1].must & b.must))
        if b.fixed and a.op == "or_":
            for kept, dropped in (a.args, a.args[::-1]):
                if not dropped.may & b.must:
                    return self.and_(kept, b)
        if b.fixed and a.op == "shr" and a.args[1].fixed and a.args[0].op == "or_":
            # A field of words that were put side by side may lie within one of them.
            whole, offset = a.args
            part = self.and_(whole, self.const(b.must << offset.must & whole.may))
            if part.args[:1] != (whole,):
                return self.shr(part, offset, 64)
        return self._make("and_", (a, b), None, a.must & b.must, a.may & b.may)

    def or_(self, a: Node, b: Node) -> Node:
        if a.fixed:
            a, b = b, a
        if a is b or not b.may & ~a.must:
            return a
        if not a.may & ~b.must:
            return b
        if self._is_not(a) and self._is_not(b):
            return self.not_(self.and_(a.args[0], b.args[0]))
        return self._make("or_", (a, b), None, a.must | b.must, a.may | b.may)

    def xor(self, a: Node, b: Node) -> Node:
        if a.fixed:
            a, b = b, a
        if a is b:
            return self.zero
        if b is self.zero:
            return a
        if b.fixed and a.op == "xor" and a.args[1].fixed:
            return self.xor(a.args[0], self.const(a.args[1].must ^ b.must))
        must = a.must & ~b.may | b.must & ~a.may
        return self._make("xor", (a, b), None, must, (a.may | b.may) & ~(a.must & b.must))

    def not_(self, a: Node, width: int = 1) -> Node:
        return self.xor(a, self.const(ones(width)))

    def _is_not(self, a: Node) -> bool:
        return a.may == 1 and a.op == "xor" and a.args[1] is self.one

    def low(self, a: Node, width: int) -> Node:
        """The lowest `width` bits."""
        return self.and_(a, self.const(ones(width)))

    def field(self, a: Node, offset: int, width: int) -> Node:
        return self.low(self.shr(a, self.const(offset), 64), width)

    # Shifts. A variable amount is taken modulo `size`.

    def shl(self, a: Node, amount: Node, size: int) -> Node:
        if not amount.fixed:
            return self._make("shl", (a, amount), size, 0, ones(size) if a.may else 0)
        n = amount.must % size
        if n == 0:
            return self.low(a, size)
        if a.op == "shr" and a.args[1] is amount:
            return self.and_(a.args[0], self.const(ones(size) >> n << n))
        if a.op == "and_" and not (a.args[0].may & ~a.args[1].must) << n & ones(size):
            return self.shl(a.args[0], amount, size)  # what the mask clears is shifted out anyway
        bits = a.must << n & ones(size), a.may << n & ones(size)
        return self._make("shl", (a, self.const(n)), size, *bits)

    def shr(self, a: Node, amount: Node, size: int) -> Node:
        if not amount.fixed:
            return self._make("shr", (a, amount), size, 0, ones(a.may.bit_length()))
        n = amount.must % size
        if n == 0:
            return a
        if a.may >> n and a.args and a.args[-1].fixed:
            x, c = a.args[0], a.args[-1].must
            if a.op == "shr":
                return self.shr(x, self.const(c + n), 64)
            if a.op == "and_":
                return self.and_(self.shr(x, amount, size), self.const(c >> n))
            if a.op == "shl" and c <= n:
                return self.low(self.shr(x, self.const(n - c), 64), a.param - n)
        if a.op == "or_":
            for kept, dropped in (a.args, a.args[::-1]):
                if not dropped.may >> n:
                    return self.shr(kept, amount, size)
        size = 64 if a.may >> 32 else 32
        return self._make("shr", (a, self.const(n)), size, a.must >> n, a.may >> n)

    # Arithmetic.

    def add(self, a: Node, b: Node, size: int) -> Node:
        if a.fixed:
            a, b = b, a
        if a.fixed:
            return self.const((a.must + b.must) & ones(size))
        if b is self.zero:
            return self.low(a, size)
        either = a.may | b.may
        may = ones(min((a.may + b.may).bit_length(), size)) & -(either & -either)
        return self._make("add", (a, b), size, 0, may)

    def sub(self, a: Node, b: Node, size: int) -> Node:
        if b.fixed:
            return self.add(a, self.const(-b.must & ones(size)), size)
        return self._make("sub", (a, b), size, 0, ones(size))

    def mul(self, a: Node, b: Node, size: int) -> Node:
        if a.fixed and b.fixed:
            return self.const(a.must * b.must & ones(size))
        return self._make("mul", (a, b), size, 0, ones(min((a.may * b.may).bit_length(), size)))

    def div(self, a: Node, b: Node, size: int) -> Node:
        """`b` must never be 0."""
        if a.fixed and b.must == b.may > 0:
            return self.const(a.must // b.must)
        return self._make("div", (a, b), size, 0, ones(a.may.bit_length()))

    # Comparisons and choices.

    def eq(self, a: Node, b: Node) -> Node:
        if a.fixed:
            a, b = b, a
        if a is b:
            return self.one
        if a.must & ~b.may or b.must & ~a.may:
            return self.zero
        if b.fixed and a.may.bit_count() == 1:
            bit = self.shr(a, self.const(a.may.bit_length() - 1), 64)
            return bit if b.must else self.not_(bit)
        if b is self.zero and a.op == "or_" and any(x.may.bit_count() == 1 for x in a.args):
            return self.and_(self.eq(a.args[0], b), self.eq(a.args[1], b))
        is_shift = a.op == "shl" and a.args[1].fixed
        if b is self.zero and is_shift and a.may == a.args[0].may << a.args[1].must:
            return self.eq(a.args[0], b)
        if b.fixed and a.op == "mux" and a.args[1].fixed and a.args[2].fixed:
            return self.mux(a.args[0], self.eq(a.args[1], b), self.eq(a.args[2], b))
        return self._make("eq", (a, b), None, 0, 1)

    def lt(self, a: Node, b: Node) -> Node:
        if a is b:
            return self.zero
        return self._make("lt", (a, b), None, int(a.may < b.must), int(a.must < b.may))

    def mux(self, select: Node, a: Node, b: Node) -> Node:
        """`a` if the one-bit `select` is 1, else `b`."""
        if select.fixed or a is b:
            return a if select.must else b
        if self._is_not(select):
            return self.mux(select.args[0], b, a)
        if a.op == "mux" and a.args[0] is select:
            return self.mux(select, a.args[1], b)
        if b.op == "mux" and b.args[0] is select:
            return self.mux(select, a, b.args[2])
        if a.may | b.may == 1:
            if a.fixed:
                return self.or_(select, b) if a.must else self.and_(self.not_(select), b)
            if b.fixed:
                return self.or_(self.not_(select), a) if b.must else self.and_(select, a)
        return self._make("mux", (select, a, b), None, a.must & b.must, a.may | b.may)

    # Effects: what a clock edge does. One that does nothing is the constant 0.

    def update(self, new: Node, old: Node, name: str) -> Node:
        """The register `name`, which holds `old`, takes the value `new`."""
        return self.zero if new is old else self._make("update", (new, old), name, 0, 1)

    def write(
        self, enable: Node, address: Node, data: Node, mask: Node, memory: tuple[str, int]
    ) -> Node:
        """If `enable` is 1, the bits of `mask` in a memory's word become those of `data`."""
        return self._make("write", (enable, address, data, mask), memory, 0, enable.may)

    def stop(self, condition: Node) -> Node:
        """If `condition` is 1, the run ends after this cycle."""
        return self._make("stop", (condition,), None, 0, condition.may)

    def speak(self, condition: Node) -> Node:
        """If `condition` is 1, a `Print` or an `Assert` has something to say in this cycle."""
        return self._make("speak", (condition,), None, 0, condition.may)

    def rebuild(
        self, order: list[Node], facts: Mapping[Node, Bits], replace: Mapping[Node, Node] = {}
    ) -> dict[Node, Node]:
        """Simplify the nodes in `order` given `facts`. Returns what became of those that change."""
        changed = dict(replace)
        unchanged, get = changed.keys().isdisjoint, changed.get
        for node in order:
            new = node
            if not unchanged(node.args) and node not in replace:
                key = node.op, tuple([get(arg, arg) for arg in node.args]), node.param
                new = self._rebuilt.get(key) or self._rebuilt.setdefault(key, self._apply(*key))
            if node in facts:
                new = self.known(new, facts[node])
            if new is not node:
                changed[node] = new
        return changed

    def _apply(self, op: str, args: tuple[Node, ...], param: Any) -> Node:
        make: Callable[..., Node] = getattr(self, op)
        return make(*args) if param is None else make(*args, param)
