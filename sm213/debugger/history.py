"""The past of a run: a few saved states, from which any cycle is reached by running again."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from sm213.asm.isa import Stop
from sm213.sim.machine import Machine

from .console import Position
from .targets import Snapshot

#: The most states that are kept. Each takes at most a little over the machine's 1 MiB.
MOST_CHECKPOINTS = 48

#: A change that the user made to the machine.
Edit = Callable[[Machine], None]


class Checkpoint(NamedTuple):
    snapshot: Snapshot
    position: Position
    stop: Stop
    bad_buffer: str
    edits: int  #: how many of the history's had been made


_when = itemgetter(0)


def _cycle(checkpoint: Checkpoint) -> int:
    return checkpoint.snapshot.cycles


class History:
    """Checkpoints lie close together near the latest one made, and further apart far from it."""

    def __init__(self) -> None:
        self.checkpoints: list[Checkpoint] = []
        self.edits: list[tuple[int, Edit]] = []  #: each with its cycle, in order

    def add(self, new: Checkpoint) -> None:
        kept, now = self.checkpoints, _cycle(new)
        index = bisect_left(kept, now, key=_cycle)
        if index < len(kept) and _cycle(kept[index]) == now:
            del kept[index]
        kept.insert(index, new)
        if len(kept) > MOST_CHECKPOINTS:
            cycles = list(map(_cycle, kept))

            def loss(n: int) -> float:
                return (cycles[n + 1] - cycles[n - 1]) / abs(cycles[n] - now)

            del kept[min((n for n in range(1, len(kept) - 1) if n != index), key=loss)]

    def before(self, cycle: int) -> Checkpoint:
        """The latest checkpoint that is not after this cycle."""
        return self.checkpoints[bisect_right(self.checkpoints, cycle, key=_cycle) - 1]

    def edits_until(self, cycle: int) -> int:
        """How many edits were made in this cycle or before it."""
        return bisect_right(self.edits, cycle, key=_when)

    def next_edit(self, after: int, default: int) -> int:
        index = self.edits_until(after)
        return self.edits[index][0] if index < len(self.edits) else default

    def record(self, cycle: int, edit: Edit) -> None:
        """Note an edit, and forget all that came after its cycle."""
        del self.checkpoints[bisect_right(self.checkpoints, cycle, key=_cycle) :]
        self.edits[self.edits_until(cycle) :] = [(cycle, edit)]
