"""The compiled engine against Amaranth's simulator, on the cores."""

import os
import shutil
import subprocess
import sys
from random import Random

import pytest
from harness import ROOT, each_core, machine_for
from random_designs import traced

from sm213.asm import assemble
from sm213.model.random_programs import random_program


def both(core, program):
    machines = machine_for(core, "amaranth"), machine_for(core, "compiled")
    for machine in machines:
        machine.load(program)
    return machines


def probes(simulator):
    return {name: simulator.peek(name) for name in simulator.probes}


@each_core
@pytest.mark.parametrize("seed", range(500, 503))
def test_each_probe_and_event_in_each_cycle(core, seed):
    records = []
    for machine in both(core, assemble(random_program(seed, repeats=1))):
        machine.run(1)
        simulator = machine.simulator
        simulator.tracing = simulator.logging = True
        cycles = simulator.run(1000)
        records.append((traced(simulator), simulator.events.tolist(), cycles))
    assert records[0] == records[1]
    assert records[0][2] > 100


@each_core
@pytest.mark.parametrize("seed", range(600, 606))
def test_the_fast_path_after_runs_of_any_length(core, seed):
    random = Random(seed)
    standard, compiled = both(core, assemble(random_program(seed, repeats=2)))
    stop = None
    while not stop:
        cycles = random.choice((1, 2, 3, random.randint(4, 60)))
        stop = standard.run(cycles)
        assert (compiled.run(cycles), compiled.cycles) == (stop, standard.cycles)
        assert probes(compiled.simulator) == probes(standard.simulator)
    assert compiled.simulator.ram == standard.simulator.ram


@each_core
def test_the_fast_path_on_garbage_unlike_anything_in_its_training(core):
    random = Random(0)
    machines = both(core, assemble("halt"))
    garbage = random.randbytes(0x1000)
    for machine in machines:
        machine.write(0, garbage)
    for _ in range(150):
        start, number, value = (random.randrange(n) for n in (0x1000, 8, 0x400))
        for machine in machines:
            machine.set_register(number, 4 * value)
            machine.set_pc(start & ~1 if value % 16 else start)
            machine.run(20)
        assert probes(machines[1].simulator) == probes(machines[0].simulator)
    assert machines[1].simulator.ram == machines[0].simulator.ram


def test_the_engine_follows_an_edit_to_the_hardware(tmp_path):
    package, ignored = tmp_path / "sm213", shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "sm213", package, ignore=ignored)
    for folder in ("asm", "hdl"):
        shutil.copytree(ROOT / folder, package / folder, ignore=ignored)
    (tmp_path / "program.s").write_text("inca r0\nhalt\n")

    def r0():
        code = "import sm213; print(sm213.run('program.s').registers[0])"
        environment = os.environ | {"SM213_CACHE": str(tmp_path / "cache")}
        return int(
            subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
        )

    assert r0() == 4
    with (package / "hdl/alu.py").open("a", encoding="utf-8") as file:
        file.write(
            "\nclass Alu(Alu):\n"
            "    def elaborate(self, platform):\n"
            "        m = super().elaborate(platform)\n"
            "        m.d.comb += self.result.eq(77)\n"
            "        return m\n"
        )
    assert r0() == 77
