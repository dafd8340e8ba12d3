"""Runs a program on a machine to its end: system calls, limits, checks, traces and waveforms."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple, cast

from sm213.asm import InputError, Program
from sm213.asm.isa import SYSTEM_CALLS, Stop
from sm213.programs import names_a_program

from . import diagnosis
from .cores import Core
from .hardware import HardwareMachine
from .lockstep import Lockstep, Mismatch
from .machine import Machine
from .result import Result, StopName, counted
from .streams import Replay, Streams
from .system_calls import BadBufferError, serve
from .trace import Tracer

if TYPE_CHECKING:
    from .waves import Waves

# Without `max_cycles`, a run is held to a few seconds, and a waveform to a few tens of megabytes.
CHECKED_LIMIT = 10_000_000
RECORDED_LIMIT = 200_000
#: The most bytes of output under the default limits, and the most that a `Result` ever holds.
OUTPUT_LIMIT = 8 << 20
INPUT_LIMIT = 64 << 20

EVERY_CYCLE = range(sys.maxsize)
#: How many cycles before a mismatch its waveform shows.
_LEAD_UP = 200
_QUIET_SECONDS = 1.0

_NAMES: dict[Stop, StopName] = {
    Stop.HALT: "halt",
    Stop.ILLEGAL_INSTRUCTION: "illegal-instruction",
    Stop.BAD_ADDRESS: "bad-address",
    Stop.BAD_FETCH: "bad-address",
}
_RAISE_IT = "If it needs longer, set a higher limit with --max-cycles, such as --max-cycles {}."


class Options(NamedTuple):
    """How to run. `sm213.run` describes each."""

    check: Core | None = None  #: compare with the model, and with this core's documented timing
    max_cycles: int | None = None
    vcd: Path | None = None
    window: range = EVERY_CYCLE
    mismatch_vcd: Path | None = None
    trace: IO[str] | None = None
    progress: Callable[[str], None] | None = None  #: shows a line of status; "" takes it away


def run_on(machine: Machine, program: Program, streams: Streams, options: Options) -> Result:
    """Load the program and run it until it stops, fails a check, or meets a limit."""
    program = program.for_memory(machine.memory_bytes)
    with ExitStack() as stack:
        if options.check:
            from tempfile import SpooledTemporaryFile

            streams.journal = stack.enter_context(SpooledTemporaryFile(OUTPUT_LIMIT))
        run = _Run(machine, program, streams, options)
        result = run.to_the_end()
        if run.mismatch and streams.journal:
            result = _revisit(run, run.mismatch, streams.journal)
            output = streams.kept_stdout.getvalue(), streams.kept_stderr.getvalue()
            result = result._replace(stdout=output[0], stderr=output[1])
    return result


def _revisit(run: "_Run", mismatch: Mismatch, journal: IO[bytes]) -> Result:
    """The hardware ran on past the mismatch, so run it again to just there, with a waveform."""
    from tempfile import mkdtemp

    options = run.options
    again = Options(max_cycles=mismatch.cycle + 1)
    shown = options.vcd if mismatch.cycle in options.window else None
    if shown is None:
        shown = options.mismatch_vcd or Path(mkdtemp(prefix="sm213-"), "mismatch.vcd")
        again = again._replace(vcd=shown, window=EVERY_CYCLE[max(mismatch.cycle - _LEAD_UP, 0) :])
    with Path(os.devnull).open("wb") as nowhere:
        streams = Streams(cast(IO[bytes], Replay(journal)), nowhere, nowhere)
        result = _Run(run.machine, run.program, streams, again).to_the_end()
    message = diagnosis.mismatched(mismatch, run.program, shown)
    return result._replace(stop="mismatch", message=message, waveform="")


class _Run:
    def __init__(
        self, machine: Machine, program: Program, streams: Streams, options: Options
    ) -> None:
        if (options.vcd or options.check) and not isinstance(machine, HardwareMachine):
            wanted = "a waveform" if options.vcd else "a check against the model"
            raise InputError(
                f"error: {wanted} needs simulated hardware; use the compiled or amaranth engine"
            )
        if options.vcd and (names_a_program(options.vcd) or options.vcd.suffix.lower() == ".gtkw"):
            raise InputError(f"{options.vcd}: error: a waveform's name should end in .vcd")
        self.machine, self.program, self.streams, self.options = machine, program, streams, options
        self.lockstep = options.check and Lockstep(options.check, program, machine.memory_bytes)
        self.tracer = Tracer(program)
        self.waves: Waves | None = None
        self.mismatch: Mismatch | None = None
        self.calls = 0
        self.floor, self.null_pointer = diagnosis.NULL_REACH * program.is_compiled, ""
        self.quiet_since = time.monotonic()
        self.status_shown = False

    def limit(self) -> int:
        options = self.options
        if options.max_cycles is not None:
            return options.max_cycles
        limit = self.machine.default_limit
        if options.check:
            limit = min(limit, CHECKED_LIMIT)
        if options.trace:
            limit = min(limit, RECORDED_LIMIT)
        if options.vcd and len(options.window) > RECORDED_LIMIT:
            limit = min(limit, options.window.start + RECORDED_LIMIT)
        return limit

    def to_the_end(self) -> Result:
        machine, program, streams, options = self.machine, self.program, self.streams, self.options
        with ExitStack() as stack:
            stack.enter_context(streams.deferring_ctrl_c())
            stack.callback(self.hide_status)
            if options.vcd:
                from .waves import recording

                hardware = cast(HardwareMachine, machine)
                self.waves = stack.enter_context(recording(hardware, options.vcd, options.window))
            machine.load(program)
            machine.watch_below(self.floor)
            machine.logging = bool(options.check or options.trace)
            if options.trace:
                options.trace.write(Tracer.HEADER)
            stop, message = self.loop()

        image, vcd = program.image() + bytes(4), options.vcd
        memory = {at: int.from_bytes(image[at : at + 4]) for at in program.data_words()}
        return Result(
            stop=stop,
            pc=machine.pc,
            registers=machine.registers,
            cycles=machine.cycles,
            instructions=machine.instructions,
            stdout=streams.kept_stdout.getvalue(),
            memory=dict(sorted((memory | machine.differences(image)).items())),
            stderr=streams.kept_stderr.getvalue(),
            message=message + self.null_pointer,
            interrupted=streams.interrupted and stop == "limit",
            program=program,
            lost_cycles=machine.lost_cycles,
            waveform=diagnosis.recorded(vcd, options.window, machine.cycles) if vcd else "",
        )

    def loop(self) -> tuple[StopName, str]:
        machine, program, limit = self.machine, self.program, self.limit()
        while not (cut := self.cut_short(limit)):
            cycles = min(limit - machine.cycles, machine.batch)
            stop = machine.run(self.waves.prepare(cycles) if self.waves else cycles)
            self.watch(stop)
            if self.mismatch:
                return "mismatch", ""
            if stop in SYSTEM_CALLS:
                try:
                    self.serve(stop)
                except BadBufferError as error:
                    return "bad-address", diagnosis.bad_buffer(str(error), machine, program)
                except KeyboardInterrupt:
                    self.streams.interrupted = True
                    return "limit", diagnosis.interrupted_call(machine, program)
            elif stop:
                return _NAMES[stop], diagnosis.stopped(stop, machine, program)
            elif machine.caught < self.floor:
                self.note_low_address()
            elif machine.hung:
                return "limit", diagnosis.hung(machine, program)
            else:
                self.show_status(limit)
        ended = self.streams.at_end
        return "limit", diagnosis.cut_short(*cut, machine, program, input_ended=ended)

    def cut_short(self, limit: int) -> tuple[str, str] | None:
        """Why the run may not go on, and what to do about that."""
        streams = self.streams
        if streams.interrupted:
            return "Interrupted", ""
        if self.machine.cycles >= limit:
            advice = _RAISE_IT.format(max(10 * limit, 100))
            return f"Stopped by the limit of {counted(limit, 'cycle')}", advice
        if streams.kept > OUTPUT_LIMIT:
            advice = "No more can be kept. Without --json, output goes straight to its stream."
            return f"Stopped after {OUTPUT_LIMIT >> 20} MiB of output", advice
        if self.options.max_cycles is None:
            advice = _RAISE_IT.format(limit)
            if streams.written > OUTPUT_LIMIT:
                return f"Stopped by the default limit of {OUTPUT_LIMIT >> 20} MiB of output", advice
            if streams.taken > INPUT_LIMIT:
                return f"Stopped by the default limit of {INPUT_LIMIT >> 20} MiB of input", advice
            if self.calls >= self.machine.default_calls:
                return f"Stopped by the default limit of {self.calls:,} system calls", advice
        return None

    def watch(self, stop: Stop) -> None:
        """Check and trace what has just retired."""
        if self.lockstep:
            self.mismatch = self.lockstep.check(self.machine)
            if stop in _NAMES and not self.mismatch:
                self.mismatch = self.lockstep.check_state(self.machine)
        if self.options.trace:
            last = self.mismatch.cycle if self.mismatch else self.machine.cycles
            self.options.trace.write("".join(self.tracer.lines(self.machine.retired(), last)))
            self.options.trace.flush()

    def note_low_address(self) -> None:
        machine = self.machine
        self.floor = address = machine.caught
        if diagnosis.is_null(address, machine):
            message = diagnosis.null_pointer("Earlier, it", address, machine, self.program)
            self.floor, self.null_pointer = 0, f"\n\n{message}"
        machine.watch_below(self.floor)

    def serve(self, call: Stop) -> None:
        self.hide_status()
        self.calls += 1
        reply = serve(call, self.machine, self.streams.console)
        reply.apply(self.machine)
        if self.lockstep:
            reply.apply(self.lockstep.model)
        self.quiet_since = time.monotonic()

    def show_status(self, limit: int) -> None:
        progress = self.options.progress
        quiet = time.monotonic() - self.quiet_since > _QUIET_SECONDS
        if progress and quiet and not self.streams.mid_line and not self.options.trace:
            progress(f"Running: {self.machine.cycles:,} of at most {limit:,} cycles; Ctrl-C stops")
            self.status_shown = True

    def hide_status(self) -> None:
        if self.status_shown and self.options.progress:
            self.options.progress("")
        self.status_shown = False
