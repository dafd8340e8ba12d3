"""Replaces decoders by lookups.

A decoder is much logic that depends on one narrow signal and nothing else. Its outputs are kept in
a table with a row for each value of that signal, and a row is filled when it is first needed.
"""

from itertools import islice
from typing import NamedTuple

from .graph import EFFECTS, Graph, Node, in_order

#: The widest signal that may index a table.
KEY_BITS = 16
#: A table must save this many operations.
WORTHWHILE = 24


class Table(NamedTuple):
    """A row holds a word that says it is filled, and then a word for each column."""

    key: Node
    columns: list[Node]

    @property
    def row_bytes(self) -> int:
        return 4 << len(self.columns).bit_length()

    @property
    def size_bytes(self) -> int:
        return self.row_bytes * (self.key.may + 1)


def find_tables(effects: list[Node]) -> list[Table]:
    """The tables worth having. No two hold the same logic."""
    order = in_order(effects)
    users: dict[Node, list[Node]] = {node: [] for node in order}
    registers: dict[Node, set[Node]] = {}  # up to two of those that each node depends on
    for node in order:
        feeding = {node} if node.op == "state" else set()
        for arg in node.args:
            users[arg].append(node)
            feeding |= registers[arg]
        registers[node] = set(islice(feeding, 2))

    tables: list[Table] = []
    taken: set[Node] = set()
    for key in order:
        # A register is better decoded by branching on it, as the cycle before often knows which
        # way that will go.
        if key.may >> KEY_BITS or len(registers[key]) < 2 or key in taken:
            continue
        decoded, waiting = {key: None}, list(users[key])
        while waiting:
            node = waiting.pop()
            fits = node.op not in ("read", *EFFECTS) and not node.may >> 32
            if fits and node not in decoded and all(a.fixed or a in decoded for a in node.args):
                decoded[node] = None
                waiting += users[node]
        columns = [n for n in decoded if n is not key and any(u not in decoded for u in users[n])]
        if len(decoded) - len(columns) > WORTHWHILE:
            tables.append(Table(key, columns))
            taken.update(decoded)
    return tables


def look_up(g: Graph, order: list[Node], tables: list[Table]) -> dict[Node, Node]:
    """What becomes of the nodes in `order` when the tables' columns are looked up."""
    lookups = {
        node: g.lookup(g.row(table.key, number), (column, node.must, node.may))
        for number, table in enumerate(tables)
        for column, node in enumerate(table.columns, 1)
    }
    return g.rebuild(order, {}, lookups)
