"""Each exported core passes Verilator's lint, and runs programs in Icarus as the model does."""

import re
import subprocess
from functools import partial
from pathlib import Path

import pytest
from amaranth import Assert
from support import need_program

import sm213
from sm213.cli import main
from sm213.hdl.alu import Alu
from sm213.hdl.multicycle import Multicycle
from sm213.model.random_programs import random_program
from sm213.sim.cores import CORES

ROOT = Path(__file__).parent.parent
PROGRAMS = {
    "array_sum": sm213.read_program(ROOT / "examples" / "array_sum.s"),
    "recursion": sm213.read_program(ROOT / "examples" / "recursion.s"),
    "random": sm213.assemble(random_program(1, may_fault=False)),
    "entry_and_fault": sm213.assemble(".pos 0x22\nld $2, r3\nld (r3), r1"),
}


def call(program, *arguments):
    return subprocess.run([need_program(program), *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module", params=CORES)
def export(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("verilog") / f"{request.param}.v"
    path.write_text(sm213.verilog(request.param), encoding="utf-8")
    return path


def test_verilator_finds_nothing(export):
    done = call("verilator", "--lint-only", export)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_export_has_no_local_path_and_no_block_that_waits_for_a_change(export):
    text = export.read_text(encoding="utf-8")
    assert ".py" not in text and "always @*" not in text


def test_each_port_is_documented(export):
    ports = re.search(r"module sm213_\w+\((.*?)\);", export.read_text(encoding="utf-8"), re.S)[1]
    page = (ROOT / "docs" / "verilog.md").read_text(encoding="utf-8")
    assert [port for port in re.findall(r"\w+", ports) if f"`{port}`" not in page] == []


class Fussy(Alu):
    """It has a switch on no bits, which Yosys gets wrong, and an `Assert`, which Verilog lacks."""

    def elaborate(self, platform):
        m = super().elaborate(platform)
        m.d.sync += Assert(self.d != 99, "end")
        with m.FSM(), m.State("ONLY"):
            m.d.comb += self.result.eq(77)
        return m


def test_an_unusual_block_is_exported_as_verilog_that_works(tmp_path):
    core = CORES["multicycle"]._replace(make=partial(Multicycle, alu=Fussy))
    (tmp_path / "core.v").write_text(sm213.verilog(core), encoding="utf-8")
    (tmp_path / "p.mem").write_bytes(sm213.encode_image(sm213.assemble("inc r1\nhalt"), ".mem"))
    testbench = ROOT / "examples" / "verilog" / "testbench.v"
    assert call("iverilog", "-o", tmp_path / "run", testbench, tmp_path / "core.v").stderr == ""
    done = call("vvp", "-n", tmp_path / "run", f"+program={tmp_path / 'p.mem'}", "+entry=0")
    assert "r1 = 0x0000004d" in done.stdout


def test_a_program_is_not_written_over(tmp_path, capsys):
    (program := tmp_path / "p.s").write_text("halt")
    assert main(["verilog", "-o", str(program)]) == 2
    assert program.read_text() == "halt" and "end it in .v" in capsys.readouterr().err


def test_the_size_of_memory_reaches_the_logic():
    small, large = (sm213.verilog(memory_bytes=size).split("module", 1)[1] for size in (64, 8192))
    assert small != large


@pytest.mark.parametrize("name", PROGRAMS)
def test_icarus_runs_a_program(export, name, tmp_path):
    program, image, simulation = PROGRAMS[name], tmp_path / "p.mem", tmp_path / "simulation"
    image.write_bytes(sm213.encode_image(program, ".mem"))
    testbench = ROOT / "examples" / "verilog" / "testbench.v"
    built = call("iverilog", f"-DCORE=sm213_{export.stem}", "-o", simulation, testbench, export)
    assert (built.returncode, built.stderr) == (0, "")
    done = call("vvp", "-n", simulation, f"+program={image}", f"+entry={program.entry:x}")
    pairs = (line.split(" = ") for line in done.stdout.splitlines() if " = " in line)
    found = {key: int(value, 0) for key, value in pairs}

    model, loaded = sm213.run(program, engine="model"), program.image() + bytes(4)
    assert found == {
        "stop": {"halt": 1, "bad-address": 3}[model.stop],
        "cycles": sm213.run(program, core=export.stem).cycles,
        "pc": model.pc,
        **{f"r{n}": value for n, value in enumerate(model.registers)},
        **{
            f"m[{address:#x}]": word
            for address, word in model.memory.items()
            if word != int.from_bytes(loaded[address : address + 4])
        },
    }
    assert (done.returncode == 0) == (model.stop == "halt")
