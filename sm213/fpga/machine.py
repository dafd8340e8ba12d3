"""A real board as a machine, at the other end of a serial link."""

import struct
import time
from collections.abc import Callable, Iterable
from typing import Self

from sm213.asm import InputError, Program
from sm213.asm.isa import REGISTERS, WORD_MASK, Stop
from sm213.hdl.system.protocol import IDENTITY_WORDS, VERSION, Command, Status
from sm213.sim.machine import Machine, Retired

from .fit import check_fit
from .link import WINDOW, Link, LinkError, Request, open_port

#: The default limit on a run.
DEFAULT_SECONDS = 5
#: How long `run` waits for a stop before it lets its caller see to other things.
_WAIT_SECONDS = 0.1
#: A transfer shows progress once it has taken this long.
_QUIET_SECONDS = 0.5
_NEVER = 1 << 64

_LOOK = [Request(Command.STATUS, word) for word in Status]
_LOOK += [Request(Command.GET_REGISTER, number) for number in range(REGISTERS)]


def _pack(words: list[int]) -> bytes:
    return struct.pack(f">{len(words)}I", *words)


class BoardMachine(Machine):
    """Pausing costs a pipelined core cycles, so it is left running for as long as it can be.

    `run` tells the board the cycle at which to pause, and may return `Stop.NONE` while the core
    runs on. Looking at its state pauses it. An instruction that is under way at a pause may
    finish, and `cycles` then includes it.
    """

    batch = _NEVER  # `run` keeps time by the clock on the wall
    default_calls = 10_000  # each takes a few trips over USB

    def __init__(self, link: Link, progress: Callable[[str], None] | None = None) -> None:
        self.link = link
        self._progress = progress
        words = link.ask([Request(Command.IDENTIFY, n) for n in range(IDENTITY_WORDS)])
        match _pack(words).decode("ascii", "replace").split():
            case ["sm213", version, board, core, ram, clock] if version == str(VERSION):
                self.board_name: str = board
                self.core_name: str = core
                self.memory_bytes, self.clock_hz = int(ram), int(clock)
            case _:
                raise LinkError(
                    f"{link.name}: error: the board's bitstream is from another version of sm213; "
                    "replace it with `sm213 build --board BOARD --flash`"
                )
        self.default_limit = round(DEFAULT_SECONDS * self.clock_hz)

        self._status = dict.fromkeys(Status, 0)
        self._registers = [0] * REGISTERS
        self._attached = False
        self._running = True  # as far as we know; it may have a program from power-on
        self._stop_is_due = False  # the latest start's stop has not been returned by `run` yet
        self._goal: tuple[int, bool] | None = None  # the latest start's last cycle, and `step`

    @classmethod
    def open(
        cls, port: str, progress: Callable[[str], None] | None = None, core: str | None = None
    ) -> Self:
        """The board on a serial port, to use in a `with`. It must have `core`, if that is given."""
        link = Link(open_port(port), port)
        try:
            board = cls(link, progress)
            if core not in (None, board.core_name):
                raise InputError(
                    f"{port}: error: the board has the {board.core_name} core. Name no core, or "
                    f"run: sm213 build --board {board.board_name} --core {core} --flash"
                )
            return board
        except BaseException:
            link.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.link.close()

    def describe(self) -> str:
        """Such as `icebreaker: multicycle core, 128 KiB of RAM, 12 MHz`."""
        return (
            f"{self.board_name}: {self.core_name} core, "
            f"{self.memory_bytes / 1024:g} KiB of RAM, {self.clock_hz / 1e6:g} MHz"
        )

    def _look(self, *first: Request) -> None:
        """Make requests that are safe in any order, and then see how things stand."""
        words = self.link.ask([*first, *_LOOK])[len(first) :]
        self._status = status = dict(zip(Status, words, strict=False))
        if self._attached and not status[Status.ATTACHED]:
            raise LinkError(f"{self.link.name}: error: the board restarted and lost the program")
        self._registers = words[len(Status) :]
        self._running = not status[Status.STOPPED]
        self.cycles = status[Status.CYCLES_HIGH] << 32 | status[Status.CYCLES_LOW]

    def _pause(self) -> None:
        if not self._running:
            return
        self.link.ask([Request(Command.PAUSE)])
        self._attached = True
        self._look()
        if self._running:
            raise LinkError(
                f"{self.link.name}: error: the {self.core_name} core does not stop when paused; "
                "switch the board off and on, and test the core with `sm213 run --check`"
            )

    def load(self, program: Program) -> None:
        check_fit(program, self.memory_bytes, f"{self.board_name} board")
        self._pause()
        self.link.ask([Request(Command.FILL)])
        image = program.image()
        self._write_words(0, image + bytes(-len(image) % 4), skip_zeros=True)
        self._stop_is_due, self._goal = False, None
        self.set_pc(program.entry)

    def run(self, cycles: int, *, step: bool = False) -> Stop:
        if self.logging:
            raise InputError("error: a board keeps no record of its instructions to trace or check")
        goal = min(self.cycles + cycles, _NEVER) - 1, step
        if self._running and goal != self._goal:
            self._pause()
        if not self._running and not self._due_stop() and goal[0] >= self.cycles:
            self._start(goal)
        give_up = time.monotonic() + _WAIT_SECONDS
        while self._running and time.monotonic() < give_up:
            self._look()
        if self._running:
            self.cycles = min(self.cycles, goal[0])  # so that the caller comes back for the stop
            return Stop.NONE
        stop, self._stop_is_due = self._due_stop(), False
        return stop

    def _due_stop(self) -> Stop:
        return Stop(self._status[Status.STOP]) if self._stop_is_due else Stop.NONE

    def _start(self, goal: tuple[int, bool]) -> None:
        last_cycle, step = goal
        if not self._goal or self._goal[0] != last_cycle:
            halves = enumerate((last_cycle & WORD_MASK, last_cycle >> 32))
            self.link.ask([Request(Command.SET_LAST_CYCLE, *half) for half in halves])
        self._goal, self._running, self._stop_is_due = goal, True, True
        self._look(Request(Command.STEP if step else Command.START, 0, self._status[Status.STARTS]))

    def retired(self) -> Iterable[Retired]:
        return ()

    def _paused(self, word: Status) -> int:
        self._pause()
        return self._status[word]

    @property
    def instructions(self) -> int:
        return self._paused(Status.INSTRUCTIONS_HIGH) << 32 | self._paused(Status.INSTRUCTIONS_LOW)

    @property
    def stopped_at(self) -> int:
        return self._paused(Status.STOPPED_AT)

    @property
    def pc(self) -> int:
        return self._paused(Status.PC)

    def set_pc(self, address: int) -> None:
        self._pause()
        self._look(Request(Command.SET_PC, 0, address))

    @property
    def registers(self) -> list[int]:
        self._pause()
        return list(self._registers)

    def set_register(self, number: int, value: int) -> None:
        self._pause()
        self.link.ask([Request(Command.SET_REGISTER, number, value & WORD_MASK)])
        self._registers[number] = value & WORD_MASK

    def read(self, address: int, size: int) -> bytes:
        """Memory is mostly zeros, which the board skips far faster than it could send them."""
        self._pause()
        first, end = address // 4, (address + size + 3) // 4
        words = [0] * (end - first)
        at, started = first, time.monotonic()
        while at < end:
            self._show("Reading memory", started, at - first, len(words))
            span = range(at, min(at + WINDOW - 1, end))
            onwards = [Request(Command.FIND, span.stop)] if span.stop < end else []
            results = self.link.ask([*(Request(Command.READ, n) for n in span), *onwards])
            words[at - first : span.stop - first] = results[: len(span)]
            at = results[-1] if onwards else end
        self._show("", started)
        return _pack(words)[address % 4 :][:size]

    def write(self, address: int, data: bytes) -> None:
        self._pause()
        end = address + len(data)
        before, after = address % 4, -end % 4  # the bytes that share its first and last words
        head = self.read(address - before, before)
        tail = self.read(end, after)
        self._write_words(address // 4, head + data + tail)

    def _write_words(self, first: int, data: bytes, *, skip_zeros: bool = False) -> None:
        requests = [
            Request(Command.WRITE, at, word)
            for at, (word,) in enumerate(struct.iter_unpack(">I", data), first)
            if word or not skip_zeros
        ]
        started = time.monotonic()
        for done in range(0, len(requests), WINDOW):
            self._show("Writing memory", started, done, len(requests))
            self.link.ask(requests[done : done + WINDOW])
        self._show("", started)

    def _show(self, doing: str, started: float, done: int = 0, total: int = 1) -> None:
        if self._progress and time.monotonic() - started > _QUIET_SECONDS:
            self._progress(doing and f"{doing}: {done / total:.0%}")
