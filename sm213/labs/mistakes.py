"""Turns what goes wrong in a student's Python into a message with their file and line."""

import linecache
import os
import re
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import FrameType
from typing import Any, TextIO

from amaranth.hdl import CombinationalCycle, DriverConflict, UnusedElaboratable

from sm213.asm import InputError
from sm213.asm.errors import printable

#: The processor time that a student's Python gets to describe a block. Ours take milliseconds.
TIME_LIMIT = 5.0

#: A file and a line in it.
Place = tuple[str, int]

_HINTS = {
    "convert Amaranth value to Python boolean": (
        "Python's `if`, `and`, `or` and `not` act once, while the circuit is being described.\n"
        "For hardware, use `with m.If(...):`, `&`, `|` and `~`, with brackets: `(a == 1) & b`."
    ),
    "is not an Amaranth statement": "Write an assignment as `m.d.comb += target.eq(value)`.",
    "Shift amount must be unsigned": "Take a slice of it, such as `amount[:5]` or `(-amount)[:5]`.",
    "must be less than slice stop": "Bits 4 to 0 are `x[0:5]`, as in a Python list.",
    "list indices must be integers": "To let a signal choose an element, make the list an `Array`.",
    "'method' object does not support the context": "Call it, as in `with m.Else():`.",
}


class _TooSlow(BaseException):
    """Not an `Exception`, so that an `except Exception` of the student's lets it through."""


def mistake(place: Place, message: str, hint: str = "") -> InputError:
    """The error to raise, which shows the student's line."""
    # What was half built is now dropped, and Amaranth would warn of each piece.
    warnings.simplefilter("ignore", UnusedElaboratable)
    file, line = place
    lines = f"{short(file)}{f':{line}' if line else ''}: error: {message}".splitlines()
    lines += filter(str.strip, [f"    {linecache.getline(file, line).strip()[:120]}"])
    return InputError("\n".join(map(printable, [*lines, *hint.splitlines()])))


def short(file: str | Path) -> str:
    """A path as the student would type it."""
    path, here = Path(file), Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _theirs(file: str, home: Place) -> bool:
    """Is it the student's file, or one beside it that it could import?"""
    return Path(file).parent == Path(home[0]).parent


def _places_named(error: BaseException, home: Place) -> list[Place]:
    """The student's lines that one of Amaranth's messages names."""
    folder = re.escape(str(Path(home[0]).parent) + os.sep)
    found = re.findall(rf"({folder}[^/\\\n]+?):(\d+)", str(error))
    return list(dict.fromkeys((file, int(line)) for file, line in found))


def _loop(error: BaseException, home: Place) -> InputError:
    named = _places_named(error, home)  # its operations, and where its signals were declared
    places = [place for place in named if ".eq(" in linecache.getline(*place)] or named
    signals = dict.fromkeys(re.findall(r"signal (\S+) bit", str(error)))
    hint = "".join(f"It also passes {short(file)}:{line}\n" for file, line in places[1:6])
    hint += "A value depends on itself with no clock edge between. Use `m.d.sync`, or break it."
    through = f" through {', '.join(signals)}" if signals else ""
    return mistake(places[0] if places else home, f"a combinational loop{through}", hint)


def _explained(error: BaseException, home: Place) -> InputError:
    if isinstance(error, CombinationalCycle):
        return _loop(error, home)
    if isinstance(error, SyntaxError) and error.filename:
        return mistake((error.filename, error.lineno or 0), error.msg)

    frames = traceback.extract_tb(error.__traceback__)
    places = [(f.filename, f.lineno or 0) for f in frames if _theirs(f.filename, home)]
    place = (places[::-1] or _places_named(error, home) or [home])[0]
    if isinstance(error, _TooSlow):
        return mistake(
            place,
            f"this Python was still running after {TIME_LIMIT:g} seconds",
            "A Python loop runs while the circuit is being described, and must end.",
        )
    text = str(error).replace(str(Path.cwd()) + os.sep, "")[:400]
    hint = next((hint for words, hint in _HINTS.items() if words in text), "")
    if isinstance(error, DriverConflict):
        hint = "Drive each signal from one domain of one module, and do not drive an input."
    return mistake(place, f"{type(error).__name__}: {text}".removesuffix(": "), hint)


@contextmanager
def blamed_on(home: Place, prints_to: TextIO | None = None) -> Iterator[None]:
    """Run a student's code. `home` takes the blame where no line of theirs is to be found."""
    try:
        with redirect_stdout(prints_to or sys.stderr):  # ours may be JSON or Verilog
            yield
    except InputError:
        raise
    except (Exception, SystemExit, _TooSlow) as error:
        raise _explained(error, home) from None


@contextmanager
def time_limit() -> Iterator[None]:
    """Interrupt Python that runs for too long. Unlike a signal, this works on every system."""
    deadline = time.process_time() + TIME_LIMIT
    events = 0

    def watch(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal events
        events += 1
        if events % 1024 == 0 and time.process_time() > deadline:
            raise _TooSlow
        if frame.f_globals.get("__name__", "").startswith("amaranth"):
            return None  # its calls are enough to count
        frame.f_trace_opcodes = True  # `while True: pass` never starts a new line
        return watch

    before = sys.gettrace()
    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(before)
