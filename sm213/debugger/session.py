"""A program under a debugger: its state, and every way of moving through its run. No text.

Time is the count of cycles. The hardware is deterministic, so going back means restoring a
checkpoint and running forwards again, with the same input and the same edits at the same cycles.
"""

import time
from collections.abc import Callable, MutableSet
from functools import lru_cache
from typing import Literal, NamedTuple

from sm213.asm import InputError, Program
from sm213.asm.errors import quoted
from sm213.asm.isa import FAULTS, REGISTERS, SYSTEM_CALLS, WORD_MASK, Stop
from sm213.sim.hardware import PATIENCE
from sm213.sim.system_calls import BadBufferError, Console, serve

from .console import NoInputYet, Tape
from .history import Checkpoint, Edit, History
from .points import Hit, Kind, Point, Points, Retirement
from .targets import Simulation, Target

#: The seconds of running between two checkpoints, which bounds the time that a step back takes.
SPACING = 0.01
#: The same after going back, as the next move is likely to be near that one.
_NEAR_SPACING = SPACING / 8
#: The most cycles that a simulation runs before it hands over to the host.
STRIDE = 500_000
#: A search backwards looks at this many cycles first, and never at more than the second at once.
_NEAR, _FAR = 2 * PATIENCE, 64 * STRIDE

Reason = Literal[
    "done",  # it got where it was going
    "hit",  # it touched one of the session's points
    "stop",  # a halt or a fault
    "input",  # the program's next instruction reads, and there is nothing to read yet
    "limit",  # the cycles ran out
    "hung",  # the CPU, which has a faulty block, no longer finishes instructions
    "start",  # going backwards, it came to cycle 0
    "interrupted",  # `keep_going` said no
]


class Outcome(NamedTuple):
    """Why a move ended."""

    reason: Reason
    hits: tuple[Hit, ...] = ()  #: the points that the last instruction touched
    stop: Stop = Stop.NONE  #: the halt or the fault


class Goal(NamedTuple):
    """Where a move is going, unless something stops it first."""

    every: bool = False  #: the end of any instruction
    addresses: frozenset[int] = frozenset()  #: arriving at one of these...
    when: Callable[[], bool] | None = None  #: ...if this holds there


ONWARDS = Goal()
INSTRUCTION = Goal(every=True)


@lru_cache(maxsize=8)
def _arrivals(addresses: frozenset[int]) -> Points:
    return Points(Point("execute", address) for address in addresses)


class Session:
    """Read the state from `machine`, but change it only through the session."""

    program: Program

    def __init__(self, target: Target, program: Program, tape: Tape | None = None) -> None:
        self.target, self.machine = target, target.machine
        self.tape = tape or Tape()
        #: The breakpoints and watchpoints. They last through a `load`.
        self.points: MutableSet[Point] = Points()
        #: Is asked often during a long move, which ends if it says no.
        self.keep_going: Callable[[], bool] = lambda: True
        self.calls = 0  #: the system calls served so far, repeated ones included
        self._console = Console(self.tape.read, self.tape.write, self.tape.write_error)
        self.load(program)

    def load(self, program: Program) -> None:
        """Start a program afresh, with no past."""
        program = program.for_memory(self.machine.memory_bytes)
        self.target.load(program)
        self.tape.restart()
        self.program = program
        #: The halt or fault of the instruction that has just ended. A move runs on past it.
        self.stop = Stop.NONE
        self.bad_buffer = ""  #: if that was a system call, what was wrong with it
        self.furthest = 0  #: the latest cycle that has been reached: the end of a timeline
        self.history = History()
        self._checkpoint()

    @property
    def cycles(self) -> int:
        return self.machine.cycles

    @property
    def simulated(self) -> bool:
        """Can it go backwards, step cycles and show signals?"""
        return isinstance(self.target, Simulation)

    @property
    def simulation(self) -> Simulation:
        """The target, for what only a simulation can do."""
        if not isinstance(self.target, Simulation):
            raise InputError(
                "a board only runs whole instructions forwards, and does not show its signals; "
                "leave out --port to simulate it"
            )
        return self.target

    @property
    def halted(self) -> bool:
        """Was the instruction that has just ended a `halt`?"""
        return self.stop == Stop.HALT

    def address(self, place: int | str) -> int:
        """The address of a label. An address is its own."""
        if isinstance(place, int):
            return place
        if place not in self.program.labels:
            raise InputError(f"{self.program.name} has no label {quoted(place)}")
        return self.program.labels[place]

    def word(self, place: int | str, index: int = 0) -> int:
        """The word at an address or a label, or an element of the array there, unsigned."""
        return int.from_bytes(self.read(self.address(place) + 4 * index, 4))

    def read(self, address: int, size: int) -> bytes:
        self._check(address, size)
        return self.machine.read(address, size)

    def _check(self, address: int, size: int) -> None:
        if not 0 <= address <= self.machine.memory_bytes - size:
            last = self.machine.memory_bytes - 1
            raise InputError(f"{address:#x} is outside memory, which ends at {last:#x}")

    # Edits. One made in the past replaces the future. One made in the middle of an instruction
    # goes back to where that instruction began.

    def set_register(self, number: int, value: int) -> None:
        if number not in range(REGISTERS):
            raise InputError(f"there is no r{number}")
        self._edit(lambda machine: machine.set_register(number, value & WORD_MASK))

    def set_pc(self, place: int | str) -> None:
        address = self.address(place)
        self._edit(lambda machine: machine.set_pc(address & WORD_MASK))

    def write(self, address: int, data: bytes) -> None:
        self._check(address, len(data))
        self._edit(lambda machine: machine.write(address, data))

    def set_word(self, place: int | str, *values: int) -> None:
        """Set the word at an address or a label, and with more values, those that follow it."""
        self.write(self.address(place), b"".join((v & WORD_MASK).to_bytes(4) for v in values))

    def _edit(self, edit: Edit) -> None:
        if not self.target.between_instructions:
            self.step_back()
        self._apply(edit)
        self.history.record(self.cycles, edit)
        self.tape.forget_future()
        self.furthest = self.cycles

    def _apply(self, edit: Edit) -> None:
        pc = self.machine.pc
        edit(self.machine)
        if self.machine.pc != pc:
            self.stop = Stop.NONE

    # Forwards

    def run(self, cycles: int | None = None, goal: Goal = ONWARDS) -> Outcome:
        """Run to the goal, a point, a halt or a fault, for at most this many cycles."""
        end = self.cycles + (self.machine.default_limit if cycles is None else cycles)
        outcome = self._advance(end, goal, Points(self.points), self.keep_going)
        self.furthest = max(self.furthest, self.cycles)
        return outcome

    def step(self) -> Outcome:
        """Run one instruction, or the rest of one."""
        return self.run(PATIENCE, INSTRUCTION)

    def step_cycle(self) -> Outcome:
        _ = self.simulation
        outcome = self.run(1)
        return Outcome("done") if outcome.reason == "limit" else outcome

    def _advance(
        self, end: int, goal: Goal, points: Points, keep_going: Callable[[], bool]
    ) -> Outcome:
        machine, target, history = self.machine, self.target, self.history
        target.arm(points.joined(_arrivals(goal.addresses)) if goal.addresses else points)
        stride = STRIDE if self.simulated else end

        while (now := machine.cycles) < end:
            if not keep_going():
                return Outcome("interrupted")
            started = time.perf_counter()
            hits_of = self._watch(points) if points else None
            pause = min(end, now + stride, history.next_edit(now, end))
            stop, last = target.run(pause - now, step=goal.every)
            self.stop, self.bad_buffer = stop, ""
            try:
                touched = self._serve(stop, points) if stop in SYSTEM_CALLS else []
            except NoInputYet:
                self._undo_call()
                return Outcome("input")
            hits = hits_of(last, touched) if hits_of and last else ()
            stopped = self.stop
            if history.edits:
                self._redo_edits(history.edits_until(now))
            self._worked(since=started, enough=SPACING)

            if stopped:
                return Outcome("stop", hits, stopped)
            if hits:
                return Outcome("hit", hits)
            if last and (goal.every or self.at(goal)):
                return Outcome("done")
            if machine.hung:
                return Outcome("hung")
        return Outcome("limit")

    def at(self, goal: Goal) -> bool:
        """Is the pc at one of the goal's addresses, and does its condition hold?"""
        return self.machine.pc in goal.addresses and (goal.when is None or goal.when())

    def _watch(self, points: Points) -> Callable[[Retirement, list[Point]], tuple[Hit, ...]]:
        """Note the old values before a stretch of running. Afterwards, the result finds the hits.

        It takes the stretch's last instruction, and what its system call touched.
        """
        machine, old_word = self.machine, self.target.save_words()
        old_registers = machine.registers if points.bits["write-register"] else []
        begun = None if self.target.between_instructions else machine.instructions + 1

        def hit(point: Point, last: Retirement) -> Hit:
            kind, at = point
            if kind.endswith("register"):
                new = machine.registers[at]
                return Hit(point, old_registers[at] if kind == "write-register" else new, new)
            new = self.word(at)
            if last.store and machine.instructions == begun:  # it may have written by then
                return Hit(point, self._word_a_step_back(at), new)
            return Hit(point, old_word(at) if kind == "write" else new, new)

        def hits_of(last: Retirement, by_call: list[Point]) -> tuple[Hit, ...]:
            touched = [] if self.stop in FAULTS else dict.fromkeys([*last.touched(), *by_call])
            arrival = Point("execute", machine.pc)
            arrived = [Hit(arrival)] if not self.stop and arrival in points else []
            return *(hit(point, last) for point in touched if point in points), *arrived

        return hits_of

    def _word_a_step_back(self, address: int) -> int:
        now = self.cycles
        self.furthest = max(self.furthest, now)
        self.step_back()
        word = self.word(address)
        self.go_to(now)
        return word

    def _serve(self, call: Stop, points: Points) -> list[Point]:
        """Serve a system call, and say which points it may have touched."""
        self.calls += 1
        arguments = self.machine.registers[: 2 if call == Stop.SYS_EXEC else 3] if points else []
        try:
            reply = serve(call, self.machine, self._console)
        except BadBufferError as error:
            self.stop, self.bad_buffer = Stop.BAD_ADDRESS, str(error)
            return []
        reply.apply(self.machine)
        self.stop = Stop.NONE
        if not points:
            return []
        start, size = arguments[-2:]
        if call == Stop.SYS_READ or reply.result == WORD_MASK:
            size = len(reply.data)
        kind: Kind = "write" if call == Stop.SYS_READ else "read"
        return [
            *(Point("read-register", number) for number in range(len(arguments))),
            *(points.within(kind, start, start + size) if size else ()),
            Point("write-register", 0),
        ]

    def _undo_call(self) -> None:
        """A read must wait, so stand before it. Then nothing is ever half done."""
        if self.simulated:
            self.furthest = self.cycles - 1
            self.step_back()
        else:
            self.machine.set_pc(self.machine.stopped_at)
            self.stop = Stop.NONE

    # Backwards

    def _worked(self, since: float, enough: float) -> None:
        """Save the state, if getting here again would take this many seconds."""
        self._work += time.perf_counter() - since
        if self._work >= enough:
            self._checkpoint()

    def _checkpoint(self) -> None:
        self._work = 0.0
        if isinstance(self.target, Simulation):
            state = self.target.snapshot(), self.tape.position, self.stop, self.bad_buffer
            self.history.add(Checkpoint(*state, self.history.edits_until(self.cycles)))

    def _redo_edits(self, done: int) -> None:
        """Make the edits up to the present cycle, after the first few, which have been made."""
        for _, edit in self.history.edits[done : self.history.edits_until(self.cycles)]:
            self._apply(edit)

    def go_to(self, cycle: int) -> None:
        """Go to any cycle from 0 to `furthest`. Points and halts on the way are passed."""
        simulation = self.simulation
        if not 0 <= cycle <= self.furthest:
            raise InputError(f"the run so far has cycles 0 to {self.furthest:,}, not {cycle:,}")
        checkpoint = self.history.before(cycle)
        if not checkpoint.snapshot.cycles <= self.cycles <= cycle:
            simulation.restore(checkpoint.snapshot)
            self.tape.position, self.stop, self._work = checkpoint.position, checkpoint.stop, 0
            self.bad_buffer = checkpoint.bad_buffer
            started = time.perf_counter()
            self._redo_edits(checkpoint.edits)
            self._worked(since=started, enough=_NEAR_SPACING)
        self.replay(cycle)
        if self._work > _NEAR_SPACING:
            self._checkpoint()

    def replay(self, cycle: int) -> None:
        """Run on to a cycle that has been reached before, without leaving any out."""
        while self.cycles < cycle:
            self._advance(cycle, ONWARDS, Points(), lambda: True)

    def step_cycle_back(self) -> Outcome:
        at_start = self.cycles == 0
        self.go_to(max(self.cycles - 1, 0))
        return Outcome("start" if at_start else "done")

    def step_back(self) -> Outcome:
        """Go back to just before the latest instruction, whether it has ended or not."""
        at_start = self.cycles == 0
        self._search_back(self.cycles, INSTRUCTION, Points(), lambda: True)
        return Outcome("start" if at_start else "done")

    def run_back(self, cycles: int | None = None, goal: Goal = ONWARDS) -> Outcome:
        """Go back to the latest place where `run` would have met the goal or a point."""
        cycles = self.cycles if cycles is None else cycles
        return self._search_back(cycles, goal, Points(self.points), self.keep_going)

    def _search_back(
        self, cycles: int, goal: Goal, points: Points, keep_going: Callable[[], bool]
    ) -> Outcome:
        def first(after: int, last: int) -> Outcome | None:
            """Go to the first such place in these cycles, if there is one."""
            self.go_to(after)
            while self.cycles < last:
                outcome = self._advance(last, goal, points, lambda: True)
                if outcome.hits:
                    return Outcome("hit", outcome.hits)
                if outcome.reason == "done" or (outcome.reason == "stop" and goal.every):
                    return Outcome("done")
            return None

        _ = self.simulation
        floor = max(self.cycles - cycles, 0)
        high, span, found = self.cycles - 1, _NEAR, None
        # Look at ever longer stretches, until one has such a place.
        while (goal != ONWARDS or points) and high > floor:
            low = max(high - span, floor)
            if found := first(low, high):
                break
            high, span = low, min(4 * span, _FAR)
            if not keep_going():
                self.go_to(high + 1)
                return Outcome("interrupted")
        if not found:
            # `floor` itself has not been looked at, and the next search would start before it.
            if floor and cycles and (found := first(floor - 1, floor)):
                return found
            self.go_to(floor)
            return Outcome("limit" if floor else "start")

        # It may have very many, so halve the rest of it to find the last.
        best = self.cycles
        while best < high:
            middle = best if high - best <= _NEAR else (best + high) // 2
            if later := first(middle, high):
                best, found = self.cycles, later
            else:
                high = middle
        self.go_to(best)
        return found
