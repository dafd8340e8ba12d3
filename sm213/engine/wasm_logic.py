"""Graph nodes as WebAssembly instructions, in its text format."""

from collections.abc import Iterable, Sequence

from .graph import Node, in_order, ones
from .layout import Layout

_OPERATIONS = {
    "and_": "and",
    "or_": "or",
    "xor": "xor",
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "div": "div_u",
    "shl": "shl",
    "shr": "shr_u",
    "eq": "eq",
    "lt": "lt_u",
}


def _type(bits: int) -> str:
    return "i64" if bits >> 32 else "i32"


def load_slot(slot: int, type_: str = "i64") -> str:
    return f"({type_}.load (i32.const {8 * slot}))"


def store_slot(slot: int, value: str, type_: str = "i64") -> str:
    return f"({type_}.store (i32.const {8 * slot}) {value})"


class Function:
    """The body of one function. Registers live in memory, and each node computed is a local."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.lines: list[str] = []
        #: The nodes that are computed on every path to the present line, and their locals.
        self.ready: dict[Node, str] = {}
        self._locals = {"i32": 0, "i64": 0}

    def text(self, header: str) -> str:
        declared = (
            f"(local ${t}_{n} {t})" for t, most in self._locals.items() for n in range(most)
        )
        return f"(func {header} {' '.join(declared)}\n" + "\n".join(self.lines) + ")"

    def emit(self, *lines: str) -> None:
        self.lines += lines

    def compute(self, nodes: Iterable[Node]) -> None:
        for node in in_order(nodes):
            if node not in self.ready and node.op not in ("const", "known"):
                # Paths that exclude each other use the same locals.
                type_, number = _type(node.may), len(self.ready)
                self._locals[type_] = max(self._locals[type_], number + 1)
                self.emit(f"(local.set ${type_}_{number} {self._expression(node)})")
                self.ready[node] = f"(local.get ${type_}_{number})"

    def value(self, node: Node, type_: str = "i32") -> str:
        """An expression for the node, cut or extended to this type."""
        if node.fixed:
            return f"({type_}.const {node.must & ones(int(type_[1:]))})"
        if node.op == "known":
            return self.value(node.args[0], type_)
        if node not in self.ready:
            self.compute([node])
        return _convert(self.ready[node], _type(node.may), type_)

    def test(self, bit: Node) -> str:
        """An expression that is not zero if `bit` is 1. A bit of a word need not be moved down."""
        if bit.op == "and_" and bit.args[1].must == 1 and bit.args[0].op == "shr":
            word, offset = bit.args[0].args
            if offset.fixed and offset.must < 32:
                return f"(i32.and {self.value(word)} (i32.const {1 << offset.must}))"
        return self.value(bit)

    def _expression(self, node: Node) -> str:
        wanted = _type(node.may)
        if node.op == "state":
            return self.load_state(node.param)
        if node.op == "read":
            return f"({wanted}.load {self._word(node.param, node.args[0])})"
        if node.op == "row":
            slot, row_bytes = self.layout.tables[node.param]
            offset = f"(i32.mul {self.value(node.args[0])} (i32.const {row_bytes}))"
            row = f"(local.tee $row (i32.add {offset} (i32.const {8 * slot})))"
            check = f"(br_if $unfilled (i32.eqz (i32.load {row})))"
            return f"(block (result i32) {check} (local.get $row))"
        if node.op == "lookup":
            return f"(i32.load offset={4 * node.param[0]} {self.value(node.args[0])})"
        if node.op == "mux":
            select, a, b = node.args
            return f"(select {self.value(a, wanted)} {self.value(b, wanted)} {self.test(select)})"
        a, b = node.args
        if node.op == "xor" and b.must == node.may == 1 and a.op in ("eq", "lt"):
            return f"(i32.eqz {self.value(a)})"  # the processor compares the other way round
        compares = node.op in ("eq", "lt")
        type_ = f"i{node.param}" if node.param else _type(a.may | b.may) if compares else wanted
        result = f"({type_}.{_OPERATIONS[node.op]} {self.value(a, type_)} {self.value(b, type_)})"
        return result if compares else _convert(result, type_, wanted)

    def _word(self, memory: tuple[str, int], address: Node) -> str:
        """The operands of a load or store that reach one word of a memory."""
        name, width = memory
        scaled = f"(i32.shl {self.value(address)} (i32.const {2 if width <= 32 else 3}))"
        return f"offset={8 * self.layout.memories[name]} {scaled}"

    def clock_edge(self, effects: Sequence[Node]) -> str | None:
        """Carry out the effects as if all at once. Returns the condition to stop, if any."""
        updates = [effect for effect in effects if effect.op == "update"]
        writes = [effect for effect in effects if effect.op == "write"]
        stops = [effect.args[0] for effect in effects if effect.op == "stop"]
        operands = [*(arg for write in writes for arg in write.args), *stops]
        needed = in_order([*(update.args[0] for update in updates), *operands])
        old_values = {node.param: node for node in needed if node.op == "state"}

        self.compute(node for node in needed if node.op == "row")  # these may leave the leaf

        # Store each value as soon as it is made, so that few are held at a time. What the store
        # overwrites is loaded first, if anything needs it.
        for update in updates:
            value = self.value(update.args[0], self.state_type(update.param))
            if update.param in old_values:
                self.compute([old_values[update.param]])
            self.emit(self.store_state(update.param, value))

        self.compute(operands)
        for write in writes:
            enable, address, data, mask = write.args
            all_bits = ones(write.param[1])
            type_, word = _type(all_bits), self._word(write.param, address)
            value = self.value(data, type_)
            if mask.must != all_bits:
                old = f"({type_}.load {word})"
                flips = f"({type_}.and ({type_}.xor {old} {value}) {self.value(mask, type_)})"
                value = f"({type_}.xor {old} {flips})"
            store = f"({type_}.store {word} {value})"
            self.emit(store if enable.fixed else f"(if {self.value(enable)} (then {store}))")
        return self.value(stops[0]) if stops else None

    def load_state(self, name: str) -> str:
        return f"({self.state_type(name)}.load (i32.const {self.layout.state[name]}))"

    def store_state(self, name: str, value: str) -> str:
        return f"({self.state_type(name)}.store (i32.const {self.layout.state[name]}) {value})"

    def state_type(self, name: str) -> str:
        return "i64" if self.layout.widths[name] > 32 else "i32"


def _convert(expression: str, has: str, wanted: str) -> str:
    if has == wanted:
        return expression
    return f"({'i64.extend_i32_u' if wanted == 'i64' else 'i32.wrap_i64'} {expression})"
