"""The guided lessons. `lessons.toml` has their text, and says where each step stands in a run."""

import tomllib
from pathlib import Path

from sm213.asm import InputError, read_text
from sm213.asm.errors import quoted
from sm213.debugger.session import Goal
from sm213.programs import examples_folder

from .bench import Bench
from .fields import Fields, Json

_MOST_CYCLES = 100_000


def read_lessons() -> list[Json]:
    """Each lesson, with each step's program, core and view filled in from the step before."""
    book = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for lesson in book["lesson"]:
        carried = {"core": "multicycle", "view": "datapath", "program": ""}
        for step in lesson["step"]:
            carried = {key: step.get(key, value) for key, value in carried.items()}
            name = carried["program"]
            source = book["programs"].get(name) or read_text(examples_folder() / name)
            step |= carried | {"source": source, "stop": step.get("stop", {})}
    return list(book["lesson"])


def go_to(bench: Bench, stop: Fields) -> None:
    """Run afresh to the first line that has the text `at`, or to the `end`, and then `cycles` on.

    What the last instruction or line on the way there did shows as changed.
    """
    bench.restart()
    session, program = bench.session, bench.program
    if "at" in stop:
        wanted = stop.text("at")
        places = (program.source_at(item.address) for item in program.items if item.is_code)
        line = next((place[1] for place in places if place and wanted in place[2]), None)
        if line is None:
            raise InputError(f"the program has no line with {quoted(wanted)}")
        session.run(_MOST_CYCLES, Goal(addresses=frozenset(bench.source.line_addresses(line))))
    elif "end" in stop:
        session.run(_MOST_CYCLES)
    arrival = session.cycles
    if cycles := stop.number("cycles", 0, most=_MOST_CYCLES):
        session.run(cycles)
        arrival = session.cycles
    bench.move("instruction-back" if cycles else "line-back")
    bench.move("go", arrival)
