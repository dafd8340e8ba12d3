"""Why a bit is 0 or 1: the gates that decide it in this cycle, and no others."""

from collections import deque
from typing import NamedTuple

from .conditions import condition, listed
from .labels import carry_into, decoded, label
from .model import CONSTANTS, Netlist, Values, local
from .slices import Row, behind_bubble, pins

#: The most gates in a cone. Ask again about one of its causes to go further back.
MOST_GATES = 12
#: Stands for a block, while a walk is inside the gates that decode a signal.
_OPEN = "(decoder)"


class Step(NamedTuple):
    """One gate of a cone."""

    gate: int
    sentence: str


class Cause(NamedTuple):
    """A net that a cone starts from."""

    net: int
    name: str
    value: int


class Why(NamedTuple):
    """The causes alone settle the net: whatever else changed, it would keep its value."""

    net: int
    name: str
    value: int
    sentence: str
    steps: list[Step]  #: from the net backwards
    causes: list[Cause]
    row: Row  #: what to draw
    block: str  #: that all its gates are in, and whose names it uses; or ""


def _is_final(netlist: Netlist, net: int) -> bool:
    return net not in netlist.driver or netlist.gates[netlist.driver[net]].kind == "flip-flop"


def _deciding(netlist: Netlist, values: Values, number: int, seen: set[int]) -> list[int]:
    """The places of the fewest inputs that settle a gate's output."""
    gate = netlist.gates[number]
    if gate.kind == "mux":
        return [values[gate.inputs[2]], 2]
    forcing = {"and": 0, "or": 1}.get(gate.kind)
    places = [place for place, net in enumerate(gate.inputs) if values[net] == forcing]
    if not places:
        return list(range(len(gate.inputs)))
    # Any one will do. One that is there already adds nothing, and a control line says the most.
    nets = pins(netlist, number)
    return [max(places, key=lambda p: (nets[p] in seen, len(netlist.readers[gate.inputs[p]])))]


class _Trail(NamedTuple):
    """What a walk back from a net found."""

    gates: dict[int, list[int]]  #: each with the places of its deciding inputs
    ends: list[int]
    cut: bool  #: it ran out of room


def _walk(netlist: Netlist, values: Values, opened: set[int], net: int) -> _Trail:
    """Go back as far as a block's edge, a carry or a decoded signal, but through `opened` nets."""
    gates: dict[int, list[int]] = {}
    ends, cut, seen = [], False, {net}
    waiting = deque([(net, "")])  # each with the block that reads it
    while waiting:
        this, reader = waiting.popleft()
        if _is_final(netlist, this):
            ends.append(this)
            continue
        number = netlist.driver[this]
        block = netlist.gates[number].block
        if this in opened:
            inside = _OPEN if decoded(netlist, this, block) else block
        elif reader == _OPEN and not netlist.bits[this]:
            inside = _OPEN
        elif reader != block or carry_into(netlist, this) or decoded(netlist, this, block):
            ends.append(this)
            continue
        else:
            inside = block
        # Rather end at a name a little early than at a bare gate.
        spare = len(waiting) + 2 if netlist.bits[this] and gates else 0
        if len(gates) + spare >= MOST_GATES:
            ends.append(this)
            cut = True
            continue
        nets = pins(netlist, number)
        gates[number] = _deciding(netlist, values, number, seen)
        new = [n for n in dict.fromkeys(nets[place] for place in gates[number]) if n not in seen]
        waiting += ((n, inside) for n in new)
        seen.update(new)
    return _Trail(gates, ends, cut)


def _trail(netlist: Netlist, values: Values, net: int) -> _Trail:
    """The walk within the net's block, and on through each of its ends that there is room for."""
    opened, tried = {net}, set[int]()
    trail = _walk(netlist, values, opened, net)
    while ends := [n for n in trail.ends if n not in tried and not _is_final(netlist, n)]:
        end = min(ends, key=lambda n: _steers(netlist, n))
        tried.add(end)
        # Control lines and carries are stories of their own, unless there is little else to tell.
        if len(trail.gates) <= 2 or not (_steers(netlist, end) or carry_into(netlist, end)):
            longer = _walk(netlist, values, opened | {end}, net)
            if not longer.cut:
                opened, trail = opened | {end}, longer
    return trail


def _steers(netlist: Netlist, net: int) -> bool:
    """Is this a control line, and not a bit of data?"""
    narrow = any(len(signal.nets) <= 8 for signal, _ in netlist.bits[net])
    return narrow or bool(decoded(netlist, net, "")) or not netlist.bits[net]


def cone(netlist: Netlist, values: Values, net: int, name: str = "") -> Why:
    """The cone of a net, which the sentence calls `name` if there is one."""
    name, value = name or label(netlist, net), values[net]
    gates, ends, _ = _trail(netlist, values, net)
    blocks = {netlist.gates[number].block for number in gates}
    block = blocks.pop() if len(blocks) == 1 else ""

    steps = [
        Step(number, _step(netlist, values, number, places, "" if index else name, block))
        for index, (number, places) in enumerate(gates.items())
    ]
    causes = [Cause(n, label(netlist, n, block), values[n]) for n in ends]
    causes.sort(
        key=lambda c: (bool(decoded(netlist, c.net, block)), _steers(netlist, c.net), c.name)
    )

    if steps:
        facts = dict.fromkeys(_reason(netlist, values, c.net, block, ends) for c in causes)
        reason = listed(list(facts), "and")
    elif net < CONSTANTS:
        reason = "it is wired so, in every cycle"
    elif net in netlist.driver:
        reason = "its flip-flop holds that until a clock edge brings the next value"
        gates = {netlist.driver[net]: []}
    else:
        reason = "it comes so from outside the core"
    idle = {
        (number, place)
        for number, places in gates.items()
        for place in range(len(netlist.gates[number].inputs))
        if place not in places
    }
    row = Row(frozenset(gates), (net,), frozenset(idle))
    return Why(net, name, value, f"{name} is {value} because {reason}.", steps, causes, row, block)


def _fact(netlist: Netlist, values: Values, net: int, block: str) -> str:
    if test := condition(netlist, net, block):
        return f"“{test.text}” is {'true' if values[net] else 'false'}"
    if net < CONSTANTS:
        return f"one input is always {net}"
    return f"{label(netlist, net, block)} is {values[net]}"


def _reason(netlist: Netlist, values: Values, net: int, block: str, others: list[int]) -> str:
    """As `_fact`, but "function is ADD" stands for all the tests of `function`, or all its bits."""
    signal = netlist.signals.get(decoded(netlist, net, block))
    if not (signal and signal.meanings):
        found = netlist.known_as(net, block)
        signal = found[0] if found and set(found[0].nets) <= set(others) else None
    if signal:
        return f"{local(signal.name, block)} is {signal.in_words(values)}"
    return _fact(netlist, values, net, block)


def _step(
    netlist: Netlist, values: Values, number: int, places: list[int], name: str, block: str
) -> str:
    gate, nets = netlist.gates[number], pins(netlist, number)
    value = values[gate.output]
    facts = []
    for place in places:
        bubble = behind_bubble(netlist, number, gate.inputs[place]) is not None
        facts.append(_fact(netlist, values, nets[place], block) + " (inverted)" * bubble)
    if gate.kind == "mux":
        rule = f"its multiplexer passes way {places[0]}"
        facts.reverse()
    elif gate.kind == "xor":
        rule = f"its XOR gate's inputs {'differ' if value else 'are the same'}"
    elif gate.kind == "not":
        rule = "its NOT gate inverts"
    elif len(places) == 1:
        rule = f"one {value} is enough for its {gate.kind.upper()} gate"
    else:
        rule = f"every input of its {gate.kind.upper()} gate is {value}"
    start = f"{name} is {value}" if name else _fact(netlist, values, gate.output, block)
    return f"{start}, as {rule}: {listed(facts, 'and')}."
