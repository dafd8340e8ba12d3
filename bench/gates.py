"""Speed of the gate level, in CPU time: `python bench/gates.py [--verilator]`."""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

from peers import Verilator
from workloads import real_programs, workload

from sm213 import gates
from sm213.debugger import signals
from sm213.debugger.session import Session
from sm213.debugger.targets import Simulation
from sm213.engine.compiled import Compiled
from sm213.gates.engine import compile_gates
from sm213.sim.cores import CORES, Core
from sm213.sim.hardware import HardwareMachine

CYCLES = 300_000


def seconds(job: Callable[[], object]) -> float:
    """The CPU time of a job and of the programs that it starts."""

    def now() -> float:
        return time.process_time() + sum(os.times()[2:4])

    started = now()
    job()
    return now() - started


def spread(times: list[float]) -> str:
    return f"{1000 * median(times):.1f} ms, at most {1000 * max(times):.0f} ms, of {len(times):,}"


def measure(core: Core) -> None:
    print(f"\n{core.name}")
    print(f"  first synthesis    {seconds(partial(gates.load, core)):.1f} s")
    print(f"  first compilation  {seconds(partial(compile_gates, core, None)):.1f} s")
    netlist = gates.load(core)
    flip_flops = sum(gate.kind == "flip-flop" for gate in netlist.gates)
    print(
        f"  size               {len(netlist.gates) - flip_flops:,} gates, {flip_flops} flip-flops"
    )

    works = [workload(path, core.name) for path in real_programs()]
    programs = [work.program for work in works]
    machine, rates = HardwareMachine(Compiled(compile_gates(core, None)), CYCLES), []
    for program in programs:
        machine.load(program)
        took = seconds(partial(machine.run, CYCLES))
        rates.append(machine.cycles / took)
    print(f"  --engine gates     {geometric_mean(rates):,.0f} cycles/s")
    if "--verilator" in sys.argv:
        with TemporaryDirectory() as folder:
            peer = Verilator(core.name, Path(folder, "verilator"), works, gates=True)
            rates = [peer.rate(work, CYCLES) for work in works]
        print(f"  Verilator on them  {geometric_mean(rates):,.0f} cycles/s")

    session, times = Session(Simulation(core), programs[0]), []
    for _ in range(200):
        session.step_cycle()
        times.append(seconds(lambda: gates.evaluate(netlist, signals.state(session))))
    print(f"  every net's value  {spread(times)}")

    values = gates.evaluate(netlist, signals.state(session))
    views = [
        partial(gates.view, netlist, values, block.name, name, bit)
        for block in netlist.blocks.values()
        for name in block.signals
        for bit in range(0, len(netlist.signal(name).nets), 4)
    ]
    print(f"  a view, first time {spread([seconds(view) for view in views])}")

    def ask(net: int) -> str:
        return gates.why_svg(netlist, values, gates.why(netlist, values, net))

    times = [seconds(partial(ask, net)) for net in range(0, netlist.size, 5)]
    print(f"  why, with its SVG  {spread(times)}")


if __name__ == "__main__":
    with TemporaryDirectory() as cache:
        os.environ["SM213_CACHE"] = cache
        for each in CORES.values():
            measure(each)
