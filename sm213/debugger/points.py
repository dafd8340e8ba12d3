"""Breakpoints and watchpoints, and which of them an instruction touches."""

import re
from collections.abc import Iterable, Iterator, MutableSet
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

from sm213.asm import InputError
from sm213.asm.isa import FORMS, MEMORY_BYTES, REGISTERS, Form, form_of

Kind = Literal["execute", "read", "write", "read-register", "write-register"]


class Point(NamedTuple):
    """Something to stop for: arriving at an instruction, or using a word or a register."""

    kind: Kind
    at: int  #: the instruction's address, the aligned word's address, or the register's number


#: Where a point of each kind can be.
_PLACES: dict[Kind, range] = {
    "execute": range(0, MEMORY_BYTES, 2),
    "read": range(0, MEMORY_BYTES, 4),
    "write": range(0, MEMORY_BYTES, 4),
    "read-register": range(REGISTERS),
    "write-register": range(REGISTERS),
}


class Points(MutableSet[Point]):
    """A set that has a bit for each possible point, as the test bench's tables do.

    So copying, joining and arming, which each move does, take no longer for more points.
    """

    def __init__(self, points: Iterable[Point] = ()) -> None:
        self.bits = dict.fromkeys(_PLACES, 0)
        self.update(points)

    def add(self, point: Point) -> None:
        kind, at = point
        if at not in _PLACES[kind]:
            raise InputError(f"no {kind} point can be at {at:#x}")
        self.bits[kind] |= 1 << _PLACES[kind].index(at)

    def update(self, points: Iterable[Point]) -> None:
        if isinstance(points, Points):
            self.bits = {kind: bits | points.bits[kind] for kind, bits in self.bits.items()}
        else:
            for point in points:
                self.add(point)

    def discard(self, point: Point) -> None:
        if point in self:
            self.bits[point.kind] ^= 1 << _PLACES[point.kind].index(point.at)

    def clear(self) -> None:
        self.bits = dict.fromkeys(_PLACES, 0)

    def joined(self, others: Iterable[Point]) -> "Points":
        both = Points(self)
        both.update(others)
        return both

    def within(self, kind: Kind, start: int = 0, end: int = MEMORY_BYTES) -> Iterator[Point]:
        """Those of one kind that have a byte from `start` up to `end`, lowest first."""
        step = _PLACES[kind].step
        first, count = start // step, len(range(start - start % step, end, step))
        bits = self.bits[kind] >> first & (1 << count) - 1
        for found in re.finditer("1", f"{bits:b}"[::-1]):
            yield Point(kind, (first + found.start()) * step)

    def __contains__(self, point: object) -> bool:
        if not isinstance(point, Point) or point.at not in _PLACES[point.kind]:
            return False
        return bool(self.bits[point.kind] >> _PLACES[point.kind].index(point.at) & 1)

    def __iter__(self) -> Iterator[Point]:
        return (point for kind in _PLACES for point in self.within(kind))

    def __len__(self) -> int:
        return sum(bits.bit_count() for bits in self.bits.values())

    def __bool__(self) -> bool:
        return any(self.bits.values())


class Hit(NamedTuple):
    """A point that was touched, and the value of its word or register before and after."""

    point: Point
    old: int = 0
    new: int = 0


class Retirement(NamedTuple):
    """What an instruction did, as far as points are concerned."""

    pc: int
    head: int
    load: bool
    store: bool
    address: int

    def touched(self) -> Iterator[Point]:
        """The registers and the word that it used, reads first."""
        if form := form_of(self.head):
            for kind, digit in _uses(form):
                yield Point(kind, self.head >> 4 * (3 - digit) & 15)
        if self.load or self.store:
            yield Point("write" if self.store else "read", self.address)


@cache
def _uses(form: Form) -> list[tuple[Kind, int]]:
    """How this form uses registers, and which hex digit of the instruction names each."""
    reads: list[tuple[Kind, int]] = [("read-register", n + 1) for n in form.read_digits]
    return reads + [("write-register", n + 1) for n in form.written_digits]


def heads_using(point: Point) -> list[int]:
    """The first 16 bits of every instruction that uses a register in this way."""
    heads = []
    for form in FORMS:
        for kind, digit in _uses(form):
            if kind == point.kind:
                choices = [
                    "0123456789ABCDEF" if c == "-" or c.islower() else c for c in form.encoding[:4]
                ]
                choices[digit] = str(point.at)
                heads += [int("".join(digits), 16) for digits in product(*choices)]
    return heads
