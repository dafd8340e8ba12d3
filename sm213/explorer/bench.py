"""One tab's program under the debugger.

A move gets a slice of time. If it needs more, it stays `unfinished` and the page asks for the
next slice, so that no request is long and a run can be watched and paused.
"""

import math
import time
from contextlib import suppress

from sm213.asm import InputError, Program
from sm213.asm.isa import MEMORY_BYTES, Stop
from sm213.debugger.console import NoInputYet, Tape
from sm213.debugger.motion import Limits, Motion, Terminal
from sm213.debugger.points import Point
from sm213.debugger.session import INSTRUCTION, ONWARDS, Goal, Session
from sm213.debugger.source import Source
from sm213.debugger.targets import Simulation
from sm213.sim import diagnosis
from sm213.sim.machine import SYSTEM_CALL_LIMIT
from sm213.sim.runner import OUTPUT_LIMIT
from sm213.sim.trace import number

from .fields import Fields, Json

SLICE_SECONDS = 0.04
#: The length of a timeline. It also bounds the time of a jump along it.
MOST_CYCLES = 200_000_000
#: So much is run on loading, so that most programs have their whole timeline from the start.
LOOK_AHEAD = 20_000
MOST_INPUT = 1 << 20
_SHOWN_OUTPUT = 16 << 10

FORWARDS = ("cycle", "instruction", "line", "over", "out", "run")
BACKWARDS = ("cycle-back", "instruction-back", "line-back", "run-back")
MOVES = (*FORWARDS, *BACKWARDS, "more", "pause", "go", "restart")


def _ask_the_user(size: int) -> bytes:
    raise NoInputYet


class Bench:
    def __init__(self, simulation: Simulation, program: Program) -> None:
        self.simulation, self.program = simulation, program
        self.restart()

    def restart(self) -> None:
        self.session = Session(self.simulation, self.program, Tape(_ask_the_user))
        self.source = Source(self.session)
        self._deadline, self._slice_start = math.inf, 0
        terminal = Terminal(interrupted=self._slice_is_over)
        advice = "`sm213 run` can go on for longer."
        limits = Limits(MOST_CYCLES, SYSTEM_CALL_LIMIT, OUTPUT_LIMIT, 0, advice)
        self.motion = Motion(self.session, terminal, limits)
        self.motion.guards_null = True
        #: The goal of a move that needs more time or some input, and whether it goes forwards.
        self.unfinished: tuple[Goal, bool] | None = None
        self._event = ("ready", "")
        self._typed: list[tuple[int, bytes]] = []  # each input, and the output that preceded it
        self.first_image = self.image = self.last_image = self._memory()
        self.last_registers = self.session.machine.registers
        self.session.run(LOOK_AHEAD)
        #: The latest cycle in which the program was seen to halt or fault.
        self.end = self.session.cycles if self.session.stop else None
        self.session.go_to(0)

    def _slice_is_over(self) -> bool:
        """However busy the computer is, each slice gets somewhere."""
        return self.session.cycles != self._slice_start and time.monotonic() > self._deadline

    def _memory(self) -> bytes:
        return self.session.read(0, MEMORY_BYTES)

    def _begin(self) -> None:
        """What differs from now on counts as changed."""
        self.last_image, self.last_registers = self.image, self.session.machine.registers
        self.unfinished, self._event = None, ("ready", "")

    def set_points(self, points: Fields) -> None:
        """Breakpoints on lines and on instructions, and the words that are watched."""
        addresses = points.numbers("addresses", most=MEMORY_BYTES - 1)
        for line in points.numbers("lines", most=1 << 20):
            with suppress(InputError):  # no code follows it
                addresses += self.source.line_addresses(line)
        words = points.numbers("words", most=MEMORY_BYTES - 1)
        self.motion.breaks = {Point("execute", address) for address in addresses}
        self.motion.breaks |= {Point("write", address & ~3) for address in words}

    def move(self, how: str, cycle: int = 0) -> None:
        """Make one of `MOVES`. Only `go` uses `cycle`."""
        session = self.session
        self._deadline, self._slice_start = time.monotonic() + SLICE_SECONDS, session.cycles
        if how == "restart":
            self.restart()
            return
        if how == "more":
            if self.unfinished:
                self._pursue(*self.unfinished)
        elif how == "pause":
            self.unfinished, self._event = None, ("ready", "Paused.")
        elif how in ("go", "cycle-back"):
            self._begin()
            session.go_to(
                min(cycle, session.furthest) if how == "go" else max(session.cycles - 1, 0)
            )
        elif how in BACKWARDS or not session.stop:
            goal = self._goal(how.removesuffix("-back"))
            self._begin()
            left = max(MOST_CYCLES - session.cycles, 0)
            self.motion.limits = self.motion.limits._replace(cycles=left)
            self.motion.renew()
            self._pursue(goal, how in FORWARDS, 1 if how == "cycle" else None)
        self.image = self._memory()
        if session.stop:
            self.end = session.cycles

    def _goal(self, unit: str) -> Goal:
        source = self.source
        if unit == "out":
            return source.caller()
        if unit == "over":
            return source.next_line()
        if unit == "line":
            return source.any_line()
        return INSTRUCTION if unit == "instruction" else ONWARDS

    def _pursue(self, goal: Goal, forwards: bool, cycles: int | None = None) -> None:
        motion = self.motion
        motion.troubles.clear()
        if forwards:
            motion.forwards(goal, cycles)
        else:
            motion.backwards(goal)
        reason, hits, _ = motion.outcome
        self.unfinished, self._event = None, ("ready", "")
        if reason == "input":
            self.unfinished = (INSTRUCTION if cycles else goal), True
            self._event = "input", "The program is waiting for input. Type it in the console."
        elif motion.troubles and motion.troubles[0].stop == "limit":
            self._event = "limit", motion.troubles[0].message
        elif reason == "interrupted" or (reason == "limit" and not cycles):
            self.unfinished, self._event = (goal, forwards), ("running", "Running…")
        elif reason == "start":
            self._event = "ready", "This is the start of the run."
        for point, old, new in hits:
            if point in motion.breaks and point.kind == "write":
                name = self.program.describe(point.at)
                self._event = "break", f"{name} was {number(old)} and is now {number(new)}."
                break
            if point in motion.breaks:
                self._event = "break", "Stopped at a breakpoint."
        if motion.null_pointer:
            self._event = "warning", motion.null_pointer

    def edit(self, place: int | None, register: int, value: int) -> None:
        """Set the word at `place` or, with no place, a register."""
        self._begin()
        self.end = None
        if place is None:
            self.session.set_register(register, value)
        else:
            self.session.set_word(place & ~3, value)
        self.image = self._memory()

    def feed(self, data: bytes) -> None:
        """Give the program input, or with no bytes its end, and carry on if it was waiting."""
        if sum(len(old) + 1 for _, old in self._typed) + len(data) > MOST_INPUT:
            raise InputError(f"a run takes at most {MOST_INPUT >> 20} MiB of input")
        tape = self.session.tape
        tape.feed(data)
        self._typed.append((tape.position.written, data))
        self.move("more")

    def status(self) -> Json:
        session, machine = self.session, self.session.machine
        kind, text = self._event
        if session.bad_buffer:
            kind, text = "fault", diagnosis.bad_buffer(session.bad_buffer, machine, self.program)
        elif session.stop:
            kind = "halt" if session.stop == Stop.HALT else "fault"
            text = diagnosis.stopped(session.stop, machine, self.program)
        return {"kind": kind, "text": text}

    def console(self) -> list[Json]:
        """The end of the output so far, with the input where it was typed."""
        tape = self.session.tape
        output, written = tape.output[-_SHOWN_OUTPUT:], tape.position.written
        base = done = written - len(output)
        pieces = []
        for after, data in sorted(self._typed[-100:], key=lambda typed: typed[0]):
            if done <= after <= written:
                typed = data[-_SHOWN_OUTPUT >> 4 :] or b"(end of input)\n"
                pieces += [("output", output[done - base : after - base]), ("input", typed)]
                done = after
        pieces.append(("output", output[done - base :]))
        return [{"kind": k, "text": data.decode(errors="replace")} for k, data in pieces if data]
