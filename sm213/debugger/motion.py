"""Moves a session as the commands ask, within limits, and reports what it meets on the way."""

import time
from collections.abc import Callable, MutableSet
from typing import NamedTuple

from sm213.asm.isa import Stop
from sm213.sim import diagnosis
from sm213.sim.result import StopName, counted
from sm213.sim.runner import INPUT_LIMIT
from sm213.sim.trace import number

from . import views
from .points import Hit, Point, Points
from .session import INSTRUCTION, Goal, Outcome, Session

_QUIET_SECONDS = 1.0
_LOW_WORDS = Points(
    Point(kind, at) for at in range(0, diagnosis.NULL_REACH, 4) for kind in ("read", "write")
)


def ignore(text: str) -> None:
    pass


class Terminal(NamedTuple):
    """Where the debugger's words go."""

    say: Callable[[str], None] = ignore  #: a line such as the official simulator prints
    note: Callable[[str], None] = ignore  #: an explanation beside that
    status: Callable[[str], None] = ignore  #: a line of progress; "" takes it away
    interrupted: Callable[[], bool] = lambda: False


class Limits(NamedTuple):
    """What may be used between two calls of `Motion.renew`."""

    cycles: int
    calls: int  #: system calls
    output: int  #: bytes
    reports: int  #: lines of trace
    advice: str  #: how to raise them


class Trouble(NamedTuple):
    """A fault, or a limit that was met."""

    stop: StopName
    message: str


class Motion:
    """A session's points, divided into those that stop a run and those that are only reported."""

    def __init__(self, session: Session, terminal: Terminal, limits: Limits) -> None:
        self.session, self.terminal, self.limits = session, terminal, limits
        self.breaks: MutableSet[Point] = Points()
        self.traces: MutableSet[Point] = Points()
        self.trace_program = False
        #: Stop where C follows a null pointer. Not for scripts, which run as the machine does.
        self.guards_null = False
        self.null_pointer = ""  #: the message, if that is what ended the latest move
        self.troubles: list[Trouble] = []
        self.outcome = Outcome("done")  #: how the latest move ended
        self.cycles = 0  #: all that have been run forwards
        session.keep_going = self._keep_going
        self.renew()

    def renew(self) -> None:
        self._last_cycle = self.cycles + self.limits.cycles
        self._last_call = self.session.calls + self.limits.calls
        self._last_output = self.session.tape.total_output + self.limits.output
        self._last_input = self.session.tape.total_input + INPUT_LIMIT
        self._reports = self._traffic = 0
        self._spoke = time.monotonic()

    def _excess(self) -> str:
        """The limit that has been passed, if one has."""
        if self.session.calls > self._last_call:
            return counted(self.limits.calls, "system call")
        if self.session.tape.total_output > self._last_output:
            return f"{self.limits.output >> 20} MiB of output"
        if self.session.tape.total_input > self._last_input:
            return f"{INPUT_LIMIT >> 20} MiB of input"
        return f"{self.limits.reports:,} traces" if self._reports > self.limits.reports else ""

    def _keep_going(self) -> bool:
        traffic = self.session.tape.total_input + self.session.tape.total_output
        if traffic != self._traffic:  # the program shows its own progress
            self._traffic, self._spoke = traffic, time.monotonic()
        elif time.monotonic() - self._spoke > _QUIET_SECONDS:
            self.terminal.status(f"Running: at cycle {self.session.cycles:,}; Ctrl-C stops")
            self._spoke = time.monotonic() - 0.9 * _QUIET_SECONDS
        return not (self.terminal.interrupted() or self._excess())

    def forwards(self, goal: Goal, cycles: int | None = None) -> bool:
        """Run to the goal, or for this many cycles. False if something else ended the move."""
        session, say = self.session, self.terminal.say
        session.points = points = Points(self.breaks).joined(self.traces)
        self.null_pointer = ""
        guarded = self.guards_null and session.program.is_compiled and session.simulated
        if guarded:
            points.update(_LOW_WORDS)
        end = self._last_cycle if cycles is None else self.cycles + cycles
        while True:
            if self.trace_program and session.target.between_instructions:
                self._reports += 1
                say(views.where(session))
            before = session.cycles
            outcome = self.outcome = session.run(
                min(end, self._last_cycle) - self.cycles,
                INSTRUCTION if self.trace_program else goal,
            )
            self.cycles += max(session.cycles - before, 0)
            arrived = goal.every or session.at(goal)
            at_break = self._report(outcome.hits, announce_arrival=not arrived)
            if guarded and self._met_null(outcome.hits):
                return False
            if at_break:
                if outcome.reason == "hit":
                    return False
            elif outcome.reason in ("done", "hit"):
                if arrived:
                    return True
                continue
            if outcome.reason == "limit" and cycles is not None and self.cycles >= end:
                return True
            self._ended(outcome)
            return False

    def backwards(self, goal: Goal) -> bool:
        """The same backwards, without traces."""
        session = self.session
        session.points, self.null_pointer = self.breaks, ""
        outcome = session.run_back(goal=goal) if self._keep_going() else Outcome("interrupted")
        self.outcome = outcome
        self._report(outcome.hits, announce_arrival=not (goal.every or session.at(goal)))
        if outcome.reason in ("start", "interrupted"):
            self.terminal.note(
                "This is the start of the run." if outcome.reason == "start" else "Interrupted."
            )
        return outcome.reason == "done"

    def _met_null(self, hits: tuple[Hit, ...]) -> bool:
        machine, program = self.session.machine, self.session.program
        for point, _, _ in hits:
            if point in _LOW_WORDS and diagnosis.is_null(point.at, machine):
                self.null_pointer = diagnosis.null_pointer("It", point.at, machine, program)
                self.terminal.note(self.null_pointer)
                return True
        return False

    def _report(self, hits: tuple[Hit, ...], *, announce_arrival: bool) -> bool:
        """Show the hits, and say whether one is a breakpoint's."""
        session, terminal = self.session, self.terminal
        for hit in hits:
            if hit.point in self.traces:
                self._reports += 1
                terminal.say(views.hit(session, "Trace", hit))
            if hit.point in self.breaks and (announce_arrival or hit.point.kind != "execute"):
                terminal.say(views.hit(session, "Break", hit))
                if hit.point.kind == "write":
                    name = session.program.describe(hit.point.at)
                    terminal.note(f"{name} was {number(hit.old)} and is now {number(hit.new)}")
        return any(hit.point in self.breaks for hit in hits)

    def _ended(self, outcome: Outcome) -> None:
        session, say = self.session, self.terminal.say
        machine, program = session.machine, session.program
        if outcome.reason == "hung":
            self._trouble("limit", diagnosis.hung(machine, program))
        elif outcome.reason == "input" or (
            outcome.reason != "stop" and self.terminal.interrupted()
        ):
            self._settle()
            self.terminal.note("Interrupted.")
            say(views.where(session))
        elif outcome.reason != "stop":
            self._settle()
            reason = (
                f"Stopped by the limit of {self._excess() or counted(self.limits.cycles, 'cycle')}"
            )
            advice, ended = self.limits.advice, session.tape.at_end
            message = diagnosis.cut_short(reason, advice, machine, program, input_ended=ended)
            self._trouble("limit", message)
        elif outcome.stop == Stop.HALT:
            say("HALT instruction executed.")
            if program.is_compiled:  # what `main` returned
                self.terminal.note(diagnosis.stopped(outcome.stop, machine, program))
        elif outcome.stop == Stop.ILLEGAL_INSTRUCTION:
            say("Illegal instruction.")
            self._trouble("illegal-instruction", diagnosis.stopped(outcome.stop, machine, program))
        else:
            say("Invalid address issued.")
            self._trouble(
                "bad-address",
                diagnosis.bad_buffer(session.bad_buffer, machine, program)
                if session.bad_buffer
                else diagnosis.stopped(outcome.stop, machine, program),
            )

    def _settle(self) -> None:
        """A run that is cut short should not be left in the middle of an instruction."""
        if not self.session.target.between_instructions:
            self.session.step_back()

    def _trouble(self, stop: StopName, message: str) -> None:
        self.troubles.append(Trouble(stop, message))
        self.terminal.note(message)
