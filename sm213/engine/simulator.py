"""What every way of simulating a design offers."""

from abc import ABC, abstractmethod
from typing import NamedTuple


class UnsupportedError(Exception):
    """The design cannot be simulated, or no further; the message names what is in the way."""


class Probe(NamedTuple):
    """A signal that can be looked at."""

    width: int
    #: The names of its values, if it is an enumeration.
    names: dict[int, str]
    #: Where a row of the trace has its value. Probes known to be equal may share a place.
    place: int


class Simulator(ABC):
    """A design with one clock, between two of its edges.

    `trace` and `events` are rows of unsigned 64-bit numbers. They hold what the latest `run`
    recorded, and the next one overwrites them.
    """

    probes: dict[str, Probe]
    #: The external RAM's 32-bit words, to read and write between runs.
    ram: memoryview
    #: The number of cycles that take a small fraction of a second.
    batch: int

    #: While set, `trace` gets a row for each cycle: each probe's value just before the clock
    #: edge, at its `place`.
    tracing = False
    trace = memoryview(b"")
    #: While set, `events` gets a row for each cycle in which the design's `event` is high: the
    #: number of logged cycles since the last such row, then the probes in `event_probes`.
    logging = False
    events = memoryview(b"")

    @property
    def row_size(self) -> int:
        """The number of values in a row of `trace`."""
        return max((probe.place + 1 for probe in self.probes.values()), default=0)

    def present_row(self) -> memoryview:
        """The row of `trace` that the next cycle would record."""
        row = memoryview(bytearray(8 * self.row_size)).cast("Q")
        for name, probe in self.probes.items():
            row[probe.place] = self.peek(name)
        return row

    @abstractmethod
    def reset(self) -> None:
        """Return to the power-on state, with the inputs and the external RAM at zero."""

    @abstractmethod
    def poke(self, name: str, value: int) -> None:
        """Drive an input until it is poked again."""

    @abstractmethod
    def peek(self, name: str) -> int:
        """A probe's present value, unsigned."""

    @abstractmethod
    def run(self, cycles: int) -> int:
        """Clock the design at most `cycles` times, and say how many times that was.

        It stops early after a cycle in which the design's `until` is high, and may also do so when
        a record is full.
        """

    def pulse(self, name: str) -> None:
        """Raise an input for one cycle, which is not recorded."""
        self.tracing = self.logging = False
        self.poke(name, 1)
        self.run(1)
        self.poke(name, 0)

    @property
    @abstractmethod
    def finished(self) -> bool:
        """Did `until` end the latest `run`?"""
