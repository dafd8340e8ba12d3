"""Makes a copy of a circuit's logic for each situation that it is often in.

In any one cycle most of a design is idle, and a few narrow signals decide which part: a state, an
opcode, a stall. So we grow a decision tree. Each branch tests one narrow signal; below it, that
signal is a constant and all the logic that it does not select folds away. A training run says
which values occur and how often. It affects only speed: a value that it never saw leads to the
unspecialised logic.

A leaf often knows what the registers at the top of the tree will hold in the next cycle. Then it
jumps straight past their tests, as a state machine written with gotos would.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from math import sqrt
from typing import NamedTuple

from .graph import EFFECTS, Bits, Graph, Node, in_order
from .netlist import Circuit
from .tables import Table, find_tables, look_up

#: The widest signal that a branch may test.
SELECTOR_BITS = 4
#: The most operations in all leaves together. It bounds compile time and keeps the code in cache.
BUDGET = 50_000
#: How many of the most promising splits are compared at each branch.
TRIALS = 3
#: A situation that arises in less than this share of the cycles is not divided further.
RARE = 0.002

# The cost of a branch, in operations.
TEST_COST = 1.5
TABLE_COST = 5.0
SURPRISE_COST = 12.0  #: more, in the share of the cases in which it does not go the usual way

#: For each value of a narrow signal, the training cycles in which it had it, as bits of an int.
History = dict[int, int]


@dataclass(eq=False)
class Tree:
    """One situation: a leaf with the clock edge's effects, or a branch on `selector`."""

    effects: list[Node]
    known: dict[str, Bits]  #: what is known here of the registers
    cycles: int  #: the training cycles that got here
    selector: Node | None = None
    children: dict[int, "Tree"] = field(default_factory=dict)
    successor: "Tree | None" = None  #: where a leaf's next cycle starts

    @property
    def weight(self) -> int:
        return self.cycles.bit_count()

    def walk(self) -> Iterator["Tree"]:
        yield self
        for child in self.children.values():
            yield from child.walk()


class Specialised(NamedTuple):
    """The tree holds while the inputs have the values that they had in nearly all of training."""

    inputs: dict[str, int]
    tables: list[Table]
    root: Tree


class _Situation(NamedTuple):
    """A leaf, with what it takes to divide it."""

    tree: Tree
    order: list[Node]
    histories: dict[Node, History]
    cost: int
    changed: dict[Node, Node]  #: what has become of nodes that `histories` still knows by old names


class _Split(NamedTuple):
    merit: float  #: operations saved over all the training cycles, for each one that is added
    selector: Node
    children: dict[int, _Situation]


class Profile:
    """What each narrow signal did in training."""

    def __init__(self, circuit: Circuit) -> None:
        self.cycles = 0
        self.histories: dict[Node, History] = {
            node: {} for node in in_order(circuit.effects) if _is_narrow(node)
        }

    def add(self, cycles: int, samples: Iterable[bytes]) -> None:
        """Take in more cycles. For each signal in turn, `samples` has its value in each."""
        for history, values in zip(self.histories.values(), samples, strict=True):
            for value in range(1 << SELECTOR_BITS):
                if value in values:
                    digits = values.translate(b"0" * value + b"1" + b"0" * (255 - value))
                    history[value] = history.get(value, 0) | int(digits, 2) << self.cycles
        self.cycles += cycles


def specialise(circuit: Circuit, profile: Profile) -> Specialised:
    """Grow the tree."""
    g, histories, total = circuit.graph, profile.histories, profile.cycles
    tables = find_tables(circuit.effects)
    changed = look_up(g, in_order(circuit.effects), tables)
    effects = [changed.get(effect, effect) for effect in circuit.effects]
    tree = Tree(effects, {}, (1 << total) - 1)
    root = _settle(_Situation(tree, in_order(effects), histories, 0, changed))

    inputs = {}
    for name, node in circuit.inputs.items():
        for value, cycles in root.histories.get(node, {}).items():
            if cycles.bit_count() > 0.95 * total:
                inputs[name] = value
                root = _settle(_assume(g, root, node, value))

    # Always make the split that saves most for the code that it adds.
    queue: list[tuple[float, int, _Situation, _Split]] = []
    tickets, size = count(), 0

    def consider(situation: _Situation) -> None:
        if situation.tree.weight > RARE * total and (split := _best_split(g, situation)):
            heapq.heappush(queue, (-split.merit, next(tickets), situation, split))

    consider(root)
    while queue and size < BUDGET:
        _, _, situation, split = heapq.heappop(queue)
        situation.tree.selector = split.selector
        size -= situation.cost
        for value, child in split.children.items():
            situation.tree.children[value] = child.tree
            size += child.cost
            consider(_settle(child))

    for tree in root.tree.walk():
        if tree.selector is None:
            tree.successor = _successor(g, root.tree, tree)
    return Specialised(inputs, tables, root.tree)


def _is_narrow(node: Node) -> bool:
    return not node.may >> SELECTOR_BITS and node.op not in ("const", *EFFECTS)


def _learn(node: Node, must: int, may: int, facts: dict[Node, Bits]) -> None:
    """Note that these bits of `node` are known, and what follows for its arguments."""
    old = facts.get(node, (node.must, node.may))
    new = must, may = old[0] | must, old[1] & may
    if new == old:
        return
    facts[node] = new
    zeros = node.may & ~may
    a, b = (*node.args, node, node)[:2]
    if node.op == "known":
        _learn(a, must, may, facts)
    elif node.op == "and_":
        _learn(a, must, ~(zeros & b.must), facts)
        _learn(b, must, ~(zeros & a.must), facts)
    elif node.op == "or_":
        _learn(a, must & ~b.may, may, facts)
        _learn(b, must & ~a.may, may, facts)
    elif node.op == "xor" and b.fixed:
        _learn(a, must & ~b.must | zeros & b.must, ~(zeros & ~b.must | must & b.must), facts)
    elif node.op == "shr" and b.fixed:
        _learn(a, must << b.must, ~(zeros << b.must), facts)
    elif node.op == "shl" and b.fixed:
        _learn(a, must >> b.must, ~(zeros >> b.must), facts)
    elif node.op == "eq" and must:
        _learn(a, b.must, b.may, facts)


def _assume(g: Graph, situation: _Situation, selector: Node, value: int) -> _Situation:
    """The part of a situation in which `selector` has this value."""
    facts: dict[Node, Bits] = {}
    _learn(selector, value, value, facts)
    changed = g.rebuild(situation.order, facts)
    tree = situation.tree

    effects = [new for old in tree.effects if not (new := changed.get(old, old)).fixed]
    known = tree.known | {
        node.param: _both(bits, tree.known.get(node.param, bits))
        for node, bits in facts.items()
        if node.op == "state"
    }
    order = in_order(effects)
    cost = sum(node.op not in ("const", "known") for node in order)
    cycles = tree.cycles & situation.histories[selector][value]
    return _Situation(Tree(effects, known, cycles), order, situation.histories, cost, changed)


def _settle(situation: _Situation) -> _Situation:
    """Bring the histories up to date. Most situations are only tried, and never need that."""
    rename, live = situation.changed.get, set(situation.order)
    histories = {
        new: h for old, h in situation.histories.items() if (new := rename(old, old)) in live
    }
    return situation._replace(histories=histories, changed={})


def _both(one: Bits, other: Bits) -> Bits:
    return one[0] | other[0], one[1] & other[1]


def _promise(situation: _Situation) -> Counter[Node]:
    """A quick estimate of how much logic hangs on each narrow signal."""
    users: Counter[Node] = Counter(arg for node in situation.order for arg in node.args)
    own: dict[Node, float] = {}  # the logic that goes away with a node, shared among its users
    for node in situation.order:
        own[node] = (not node.fixed) + sum(own[arg] / users[arg] for arg in node.args)

    promise: Counter[Node] = Counter()
    for node in reversed(situation.order):
        if node.op in ("mux", "write"):
            promise[node.args[0]] += 1 + int(sum(own[a] / users[a] for a in node.args[1:]) / 2)
        if node.op in ("eq", "lt", "xor", "and_", "or_", "known", "mux") and _is_narrow(node):
            unknown = [arg for arg in node.args if not arg.fixed]
            for arg in unknown:
                promise[arg] += 1 + promise[node] // len(unknown)
    return promise


def _price(weights: list[int]) -> float:
    """What a branch costs over all the training cycles, which go these ways."""
    each = TEST_COST if len(weights) <= 2 else TABLE_COST
    return sum(weights) * each + (sum(weights) - max(weights)) * SURPRISE_COST


def _best_split(g: Graph, situation: _Situation) -> _Split | None:
    """Of the few most promising splits, the one that saves most for the code that it adds."""
    tree, hopes = situation.tree, []
    for node, promise in _promise(situation).items():
        if _is_narrow(node) and node in situation.histories:
            ways = {v: (c & tree.cycles).bit_count() for v, c in situation.histories[node].items()}
            ways = {value: weight for value, weight in ways.items() if weight}
            price = _price(list(ways.values()))
            hopes.append(((promise * tree.weight - price) / sqrt(len(ways)), node, ways, price))

    splits = []
    for _, selector, ways, price in sorted(hopes, key=lambda hope: -hope[0])[: 3 * TRIALS]:
        children = {value: _assume(g, situation, selector, value) for value in ways}
        testing = sum(node.op not in ("const", "known", "state") for node in in_order([selector]))
        gain = sum((situation.cost - testing - c.cost) * c.tree.weight for c in children.values())
        growth = sum(child.cost for child in children.values()) - situation.cost
        if gain > price:
            merit = (gain - price) / (max(growth, 0) + situation.cost / 2)
            splits.append(_Split(merit, selector, children))
        if len(splits) == TRIALS:
            break
    return max(splits, key=lambda split: split.merit, default=None)


def _successor(g: Graph, root: Tree, leaf: Tree) -> Tree:
    """The deepest place in the tree that the cycle after `leaf` is certain to reach."""
    known = leaf.known | {
        effect.param: (effect.args[0].must, effect.args[0].may)
        for effect in leaf.effects
        if effect.op == "update"
    }
    tree = root
    while tree.selector is not None:
        cone = in_order([tree.selector])
        facts = {n: known[n.param] for n in cone if n.op == "state" and n.param in known}
        selector = g.rebuild(cone, facts).get(tree.selector, tree.selector)
        if not selector.fixed or selector.must not in tree.children:
            break
        tree = tree.children[selector.must]
    return tree
