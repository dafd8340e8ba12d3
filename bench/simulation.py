"""Every engine beside its peers: `python bench/simulation.py [--jar OFFICIAL.jar] [--chart FILE]`.

Each figure is the best of a few runs, in CPU time, and the contestants take turns so that they
share whatever else the computer is doing. Peers that are not installed are left out. Unix only.
"""

import argparse
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from chart import bar_chart, millions
from peers import Icarus, Official, Verilator
from workloads import Workload, all_programs, real_programs, workload

from sm213.asm import InputError
from sm213.machines import ENGINES, make_machine
from sm213.sim.cores import CORES
from sm213.sim.machine import Machine
from sm213.sim.runner import Options, run_on
from sm213.sim.streams import Streams

#: Gives a contestant's cycles a second on a workload.
Rate = Callable[[Workload], float]

TIMES = 60  #: how much longer than written each program is made
OFFICIAL_TIMES = 4  #: long enough for Java to warm up
ROUNDS = 3
TRACED_CYCLES = 600_000
SLOW_CYCLES = {"amaranth": 3000, "gates": 500_000, "model": 200_000}
#: Far too slow to need a second try.
SLOW = {*SLOW_CYCLES, "Icarus", "official"}


def ours(machine: Machine, options: Options, work: Workload) -> float:
    """Through the same code as `sm213 run`, with loading and the summary's data included."""
    start = time.process_time()
    result = run_on(machine, work.program, Streams(b"", None, None), options)
    seconds = time.process_time() - start
    if options.vcd:
        options.vcd.unlink()
    if result.stop != "limit" and (result.stop, result.word("result")) != ("halt", work.result):
        raise SystemExit(result.message)
    return result.cycles / seconds


def contestants(core: str, folder: Path, jar: Path | None) -> dict[str, Rate]:
    compiled = make_machine(CORES[core], "compiled")
    modes = {
        "compiled": Options(max_cycles=10**12),
        "compiled --check": Options(check=CORES[core], max_cycles=400_000),
        "compiled --vcd": Options(vcd=folder / "ours.vcd", max_cycles=TRACED_CYCLES),
    }
    rates: dict[str, Rate] = {name: partial(ours, compiled, how) for name, how in modes.items()}
    for engine in ENGINES[1:]:
        try:
            machine = make_machine(CORES[core], engine)
        except InputError as error:
            print(f"Leaving out {engine}: {error}", file=sys.stderr)
            continue
        if engine != "model" or core == "multicycle":  # the model counts that core's cycles
            rates[engine] = partial(ours, machine, Options(max_cycles=SLOW_CYCLES[engine]))

    if shutil.which("verilator"):
        training = [workload(path, core) for path in all_programs()]
        plain = Verilator(core, folder / "plain", training)
        traced = Verilator(core, folder / "traced", training, traced=True)
        rates["Verilator"] = partial(plain.rate, cycles=10_000_000)
        rates["Verilator --trace"] = partial(traced.rate, cycles=TRACED_CYCLES)
    if shutil.which("iverilog"):
        rates["Icarus"] = partial(Icarus(core, folder / "icarus").rate, cycles=10_000)
    if jar and core == "multicycle":
        official = Official(jar, folder)

        def as_cycles(work: Workload) -> float:
            short = workload(Path(work.program.name), core, OFFICIAL_TIMES)
            return official.rate(short) * short.cycles / short.instructions

        rates["official"] = as_cycles
    return rates


def measure(core: str, jar: Path | None) -> dict[str, float]:
    """Print a core's table, and return each contestant's mean over the real programs."""
    with TemporaryDirectory() as name:
        print(f"Building the {core} core for each simulator...", file=sys.stderr)
        rates = contestants(core, Path(name), jar)
        print(f"\n| {core}, million cycles/s |", " | ".join(rates), "|")
        print("|---|" + "--:|" * len(rates))
        table = {}
        for path in all_programs():
            work, best = workload(path, core, TIMES), dict.fromkeys(rates, 0.0)
            for round_ in range(ROUNDS):
                for who, rate in rates.items():
                    if round_ == 0 or who not in SLOW:
                        best[who] = max(best[who], rate(work))
            table[path] = best
            print(f"| {path.stem} |", " | ".join(map(millions, best.values())), "|", flush=True)
    means = {who: geometric_mean(table[path][who] for path in real_programs()) for who in rates}
    print("| mean of the real programs |", " | ".join(map(millions, means.values())), "|")
    return means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", choices=CORES, action="append")
    parser.add_argument("--jar", type=Path, help="the official simulator, to compare with")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the means in")
    arguments = parser.parse_args()

    means = {core: measure(core, arguments.jar) for core in arguments.core or CORES}
    if arguments.chart:
        title = "Million cycles a second (logarithmic scale)"
        arguments.chart.write_text(bar_chart(title, means, ours="compiled"))


if __name__ == "__main__":
    main()
