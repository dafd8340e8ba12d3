"""Says when a nameless net is 1, such as "function = ADD", from the truth table of its gates."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache, reduce
from itertools import groupby
from math import prod
from operator import or_
from typing import NamedTuple

from sm213.asm.isa import FORMS, NOP_PATTERN, Form

from .model import CONSTANTS, Netlist, Signal, local, output, spelled

#: A condition is put in words only if it depends on at most this many bits...
_MOST_BITS = 16
#: ...and takes at most this many letters.
_LONGEST = 56
_HEAD_FIELDS = ("op2", "op1", "op0", "opcode")
_ANY_HEAD = (1 << (1 << 16)) - 1  # as a truth table


class Condition(NamedTuple):
    text: str
    #: If it only decodes one signal, or one instruction's head, that signal or the head's opcode.
    decodes: str = ""


class _Cone(NamedTuple):
    """The gates between a net and the named signals before it."""

    gates: list[int]
    leaves: set[int]


@lru_cache(maxsize=20_000)
def condition(netlist: Netlist, net: int, block: str) -> Condition | None:
    """The net as a test of named signals, as the block calls them, if a few words can say it."""
    if net not in netlist.driver or netlist.bits[net]:
        return None
    near, far = (
        cone and _describe(netlist, net, cone, block)
        for cone in (_cone(netlist, net, past_flags=False), _cone(netlist, net, past_flags=True))
    )
    return far if far and far.decodes and not (near and near.decodes) else near


def _cone(netlist: Netlist, net: int, *, past_flags: bool) -> _Cone | None:
    """With `past_flags`, it also goes through the block's named signals of one or two bits."""
    block = netlist.gates[netlist.driver[net]].block
    leaves: set[int] = set()
    inner: set[int] = set()
    waiting = [net]
    while waiting and len(leaves) <= _MOST_BITS:
        this = waiting.pop()
        gate = netlist.gates[netlist.driver[this]] if this in netlist.driver else None
        plain = gate is not None and gate.kind != "flip-flop" and not gate.adder
        flag = any(len(signal.nets) <= 2 for signal, _ in netlist.bits[this])
        opens = past_flags and flag and plain and netlist.made_in(this, block)
        if netlist.bits[this] and this >= CONSTANTS and not opens:
            leaves.add(this)
        elif not (gate and plain):
            return None
        elif netlist.driver[this] not in inner:
            inner.add(netlist.driver[this])
            waiting += gate.inputs
    return _Cone(sorted(inner), leaves) if len(leaves) <= _MOST_BITS else None


def _describe(netlist: Netlist, net: int, cone: _Cone, block: str) -> Condition | None:
    home = netlist.gates[netlist.driver[net]].block

    def table(nets: list[int]) -> int:
        """Bit n is the net's value when these nets spell n, and any other leaves are 0."""
        ones = (1 << (1 << len(nets))) - 1
        known = dict.fromkeys(cone.leaves, 0)
        known |= {leaf: _column(place, len(nets)) for place, leaf in enumerate(nets)}
        for gate in (netlist.gates[number] for number in cone.gates):
            known[gate.output] = output(gate.kind, [known[n] for n in gate.inputs], ones)
        return known[net]

    # A wire may lead to the gates and yet make no difference, as the low bits do in `op0 < 8`.
    whole, leaves = table(list(cone.leaves)), set()
    used: dict[str, list[int]] = {}
    for place, leaf in enumerate(cone.leaves):
        signal, bit = netlist.known_as(leaf, home) or netlist.bits[leaf][0]
        named = signal.meanings and cone.leaves.issuperset(signal.nets)  # its names need them all
        if named or (whole ^ whole << (1 << place)) & _column(place, len(cone.leaves)):
            used.setdefault(signal.name, []).append(bit)
            leaves.add(leaf)

    for head in (name.removesuffix(".opcode") for name in used if name.endswith(".opcode")):
        nets = [n for field in _HEAD_FIELDS for n in netlist.signals[f"{head}.{field}"].nets]
        if leaves <= set(nets) and (forms := _forms(table(nets))):
            return Condition(f"{local(head, block)} is {forms}", f"{head}.opcode")

    spans = []
    for name, bits in sorted(used.items(), key=lambda item: item[0].replace("opcode", "op")):
        for _, pairs in groupby(enumerate(sorted(bits)), key=lambda pair: pair[1] - pair[0]):
            run = [bit for _, bit in pairs]
            spans.append((netlist.signals[name], range(run[0], run[-1] + 1)))
    text = _in_words(table([s.nets[bit] for s, span in spans for bit in span]), spans, block)
    if not 0 < len(text) <= _LONGEST:
        return None
    # The fields of an instruction's head count as one signal.
    subjects = {re.sub(r"\.op[012]$", ".opcode", name) for name in used}
    return Condition(text, min(subjects) if len(subjects) == 1 < len(cone.leaves) else "")


@lru_cache(maxsize=256)
def _column(place: int, bits: int) -> int:
    """One input's column of a truth table."""
    run = 1 << place
    return int(("1" * run + "0" * run) * (1 << bits - place - 1), 2)


@cache
def _heads(pattern: str) -> int:
    """The truth table of a bit pattern."""
    heads = _ANY_HEAD
    for place, digit in enumerate(reversed(pattern)):
        if digit != "-":
            heads &= _column(place, 16) if digit == "1" else ~_column(place, 16)
    return heads


def _forms(table: int) -> str:
    """The instructions whose heads make up this truth table, if some do."""

    def union(forms: Iterable[Form]) -> int:
        return reduce(or_, (_heads(form.pattern) for form in forms), 0)

    if table == _ANY_HEAD ^ (union(FORMS) | _heads(NOP_PATTERN)):
        return "no instruction"
    inside = [form for form in FORMS if not _heads(form.pattern) & ~table]
    if not inside or union(inside) != table:
        return ""
    names = [form.name for form in inside]
    return f"{names[0]}, {names[1]} … or {names[-1]}" if len(names) > 4 else listed(names, "or")


def listed(items: list[str], joint: str) -> str:
    """Such as "a, b and c"."""
    return f" {joint} ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _in_words(table: int, spans: list[tuple[Signal, range]], block: str) -> str:
    """A truth table as one test of each run of bits, all joined by "and" or all by "or"."""
    size = 1 << sum(len(span) for _, span in spans)
    for joint, rows in (" and ", table), (" or ", ~table & (1 << size) - 1):
        if not 0 < rows.bit_count() <= 1024:
            continue
        cases = [case for case, digit in enumerate(reversed(f"{rows:b}")) if digit == "1"]
        allowed, shift = [], 0
        for _, span in spans:
            allowed.append({case >> shift & (1 << len(span)) - 1 for case in cases})
            shift += len(span)
        if prod(map(len, allowed)) == len(cases):
            tests = [
                _test(signal, span, values if joint == " and " else _others(values, span), block)
                for (signal, span), values in zip(spans, allowed, strict=True)
            ]
            if all(tests):
                return joint.join(tests)
    return ""


def _others(values: set[int], span: range) -> set[int]:
    return set(range(1 << len(span))) - values


def _test(signal: Signal, span: range, values: set[int], block: str) -> str:
    """That these bits of a signal have one of these values."""
    others = _others(values, span)
    if not (values and others):
        return ""
    if len(span) == 1:
        return "not " * (0 in values) + local(signal.bit_name(span[0]), block)
    name, meanings = local(signal.name, block), signal.meanings
    if len(span) < len(signal.nets):
        name, meanings = f"{name}[{span.start}:{span.stop}]", {}
    if not meanings and min(len(values), len(others)) > 1:
        if max(values) < min(others):
            return f"{name} < {min(others)}"
        if max(others) < min(values):
            return f"{name} ≥ {min(values)}"
    chosen = min(values, others, key=lambda vs: (len(vs) > 4, not vs <= meanings.keys(), len(vs)))
    words = [spelled(v, meanings) for v in sorted(chosen)]
    if len(words) > 4:
        return ""
    return f"{name} = {listed(words, 'or')}" if chosen is values else f"{name} ≠ {', '.join(words)}"
