"""The whole `sm213 run` process: `python bench/startup.py [--jar OFFICIAL.jar]`. Unix only."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from peers import Official
from workloads import FOLDER

import sm213
from sm213.sim.cores import CORES

TINY = FOLDER.parent.parent / "examples" / "static_array.s"
REPEATS = 21


def whole_process(
    command: Sequence[str | Path], folder: Path, typed: str = ""
) -> tuple[float, int]:
    """Wall-clock seconds and peak MiB, with every cache inside `folder`."""
    caches = {"SM213_CACHE": str(folder / "sm213"), "XDG_CACHE_HOME": str(folder)}
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | caches
    (folder / "typed").write_text(typed)
    with (folder / "typed").open() as stdin, (folder / "output").open("w") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=stdin, stdout=output, stderr=output
        )
        _, _, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = 0
    said = (folder / "output").read_text()
    if not any(end in said for end in ("Halted", "HALT", "Stopped by the limit")):
        raise SystemExit(said)
    return seconds, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def print_table(jar: Path | None, scratch: Path) -> None:
    print("| Whole process | Seconds | Peak MiB |\n|---|--:|--:|")

    def row(name: str, runs: Sequence[tuple[float, int]]) -> None:
        seconds, peak = median(run[0] for run in runs), max(run[1] for run in runs)
        print(f"| {name} | {seconds:.3f} | {peak} |", flush=True)

    tiny = {}
    for core in CORES:
        (folder := scratch / core).mkdir()
        run = [str(Path(sys.executable).with_name("sm213")), "run", "--core", core]
        tiny[core] = partial(whole_process, [*run, str(TINY)], folder)
        row(f"{core}, first run ever", [tiny[core]()])
        (folder / "endless.s").write_text("again: inc r0\n br again")
        endless = [*run, "endless.s", "--max-cycles", "500000000"]
        row(f"{core}, 500 million cycles", [whole_process(endless, folder)])
    if jar:
        official = Official(jar, scratch)
        typed = official.script(sm213.read_program(TINY), "run")
        tiny["official simulator"] = partial(whole_process, official.command, scratch, typed)
    # They take turns, so that they share whatever else the computer is doing.
    rounds = [{name: start() for name, start in tiny.items()} for _ in range(REPEATS)]
    for name in tiny:
        row(f"{name}, a tiny program", [each[name] for each in rounds])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jar", type=Path, help="the official simulator, to compare with")
    with TemporaryDirectory() as name:
        print_table(parser.parse_args().jar, Path(name))
