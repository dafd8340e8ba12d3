"""What the testbenches share. A testbench that fails leaves a waveform in waves/."""

import re
from functools import cache
from pathlib import Path

import pytest

from sm213.asm import assemble
from sm213.machines import make_machine
from sm213.model.blocks import STEP_NS, check_block
from sm213.sim.cores import CORES
from sm213.sim.runner import Options, run_on
from sm213.sim.streams import Streams

ROOT = Path(__file__).parent.parent
WAVES = ROOT / "waves"

each_core = pytest.mark.parametrize("core", CORES.values(), ids=CORES)
each_simulator = pytest.mark.parametrize("engine", ["amaranth", "compiled"])

#: By core and engine: a machine to test in place of the real one. mutate.py puts faulty ones here.
stand_ins = {}
_made = cache(make_machine)


def machine_for(core, engine):
    """A machine takes a while to make, and loading a program resets it, so the tests share them."""
    machine = stand_ins.get((core, engine)) or _made(core, engine)
    machine.logging, machine.on_trace = False, None  # these are the last test's settings
    return machine


def waveform(name):
    WAVES.mkdir(exist_ok=True)
    return WAVES / (re.sub(r"[^\w-]", "_", name) + ".vcd")


def drive(name, block, steps):
    """Put a block through the steps on Amaranth's simulator, and write waves/NAME.vcd."""
    __tracebackhide__ = True
    vcd = waveform(name)
    if failure := check_block(block, steps, vcd):
        where = f"look at {STEP_NS * failure.number} ns in: gtkwave {vcd.with_suffix('.gtkw')}"
        pytest.fail(f"{failure}\nTo see it, {where}", pytrace=False)


def run(core, engine, source, name="program", *, stdin=b"", **options):
    """Run a program, and return the result."""
    program = assemble(source, f"{name}.s")
    return run_on(
        machine_for(core, engine), program, Streams(stdin, None, None), Options(**options)
    )


def run_checked(core, engine, source, name, *, stdin=b""):
    """Run a program in lock-step with the reference model. A mismatch fails the test."""
    __tracebackhide__ = True
    vcd = waveform(f"mismatch-{core.name}-{engine}-{name}")
    result = run(core, engine, source, name, stdin=stdin, check=core, mismatch_vcd=vcd)
    if result.stop == "mismatch":
        pytest.fail(result.message, pytrace=False)
    return result


def final_state(result):
    """All that a program can tell of how it ended. Cycles differ from core to core."""
    return {name: value for name, value in result.to_json().items() if name != "cycles"}
