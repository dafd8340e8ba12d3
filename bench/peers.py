"""Other simulators, run on the same RTL and the same programs. Each run's result is checked."""

import dataclasses
import json
import resource
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from workloads import Workload

import sm213
from sm213.engine.yosys import input_port, probe_port, run_yosys, to_rtlil
from sm213.fpga.tools import run_tool
from sm213.gates.synthesis import synthesized
from sm213.sim.cores import CORES
from sm213.sim.rig import rig

HERE = Path(__file__).parent
_NEEDED = ("rig.word", "rig.stopped", "bus.write", "bus.write_data")


def timed(command: Sequence[str | Path], folder: Path, stdin: str = "") -> tuple[float, str]:
    """The CPU seconds that a command takes, and what it prints."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command, cwd=folder, input=stdin, capture_output=True, text=True, check=False
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def _verilog(core: str, *, traced: bool, gates: bool = False) -> str:
    """The core with its RAM. Reset and the debug port are tied off, and unless it is to be traced,
    nothing looks at the retirement port or inside: all of that favours the peer."""
    design = rig(CORES[core])
    shown = {
        name: value
        for name, value in design.probes.items()
        if name in _NEEDED or (traced and not name.startswith("rig."))
    }
    source = to_rtlil(dataclasses.replace(design, probes=shown))
    inputs = dict.fromkeys(design.inputs, "0") | {"start": "!started", "read_data": "read_data"}
    ports = [f".\\{input_port(name)} ({value})" for name, value in inputs.items()]
    wires = ["/* verilator tracing_on */"]
    for name, probe in design.describe_probes().items():
        if name in shown:
            wire = name.replace(".", "__") if name in _NEEDED else f"s{len(wires)}"
            wires.append(f"wire [{probe.width - 1}:0] {wire};")
            ports.append(f".\\{probe_port(name)} ({wire})")
    system = (HERE / "system.v").read_text()
    system = system.replace("`WIRES", "\n".join(wires)).replace("`PORTS", ",\n".join(ports))
    if gates:
        return system + _gates(core)
    return system + run_yosys(source, "proc -nomux -norom\nmemory_collect\nwrite_verilog -noattr")


def _gates(core: str) -> str:
    """The very netlist that `--engine gates` runs."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "top.json").write_text(
            json.dumps({"modules": synthesized(CORES[core])["modules"]})
        )
        script = "read_json top.json; memory_collect; write_verilog -noattr top.v"
        run_tool(["yosys", "-p", script], folder)
        return (folder / "top.v").read_text()


class _VerilogPeer:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder

    def execute(self, command: Sequence[str | Path], work: Workload, cycles: int) -> float:
        """Seconds for this many cycles, or for the whole program if it is shorter."""
        (self.folder / "program.mem").write_bytes(sm213.encode_image(work.program, ".mem"))
        arguments = [f"+result={work.program.labels['result'] // 4}", f"+cycles={cycles}"]
        seconds, output = timed([*command, *arguments], self.folder)
        (self.folder / "trace.vcd").unlink(missing_ok=True)
        took, result = map(int, output.split("RESULT")[1].split()[:2])
        if took != min(cycles, work.cycles) or (took == work.cycles and result != work.result):
            raise SystemExit(f"{command[0]} disagrees on {work.program.name}: {output}")
        return seconds


class Icarus(_VerilogPeer):
    def __init__(self, core: str, folder: Path) -> None:
        super().__init__(folder)
        (folder / "system.v").write_text(_verilog(core, traced=False))
        timed(["iverilog", "-DOWN_CLOCK", "-o", "system", "system.v"], folder)

    def rate(self, work: Workload, cycles: int) -> float:
        """Cycles a second, without the time to start."""
        vvp = ["vvp", "-n", "system"]
        return cycles / (self.execute(vvp, work, cycles) - self.execute(vvp, work, 1))


class Verilator(_VerilogPeer):
    """-O3, link-time optimisation, one evaluation a cycle, and profile-guided optimisation on the
    very programs that are then measured."""

    def __init__(
        self,
        core: str,
        folder: Path,
        training: Sequence[Workload],
        *,
        traced: bool = False,
        gates: bool = False,
    ) -> None:
        super().__init__(folder)
        # With both edges active, each call of eval() is a whole cycle.
        text = _verilog(core, traced=traced, gates=gates).replace("posedge clk", "edge clk")
        (folder / "system.v").write_text(text)
        self._traced = traced
        self._build("-fprofile-generate")
        for work in training:
            self.execute(["./obj/Vsystem"], work, 50_000 if traced or gates else work.cycles)
        self._build("-fprofile-use -fprofile-correction -Wno-missing-profile")

    def _build(self, profile: str) -> None:
        for stale in self.folder.glob("obj/*.[oa]"):
            stale.unlink()
        flags = f"-O3 -march=native -flto {profile}"
        command = ["verilator", "--cc", "--exe", "--build", "-O3", "-Wno-fatal", "-Wno-lint"]
        command += ["--x-assign", "fast", "--x-initial", "fast", "--noassert", "--Mdir", "obj"]
        command += ["--top-module", "system", "-CFLAGS", flags, "-LDFLAGS", flags]
        command += ["-MAKEFLAGS", "OPT_FAST=-O3 OPT_GLOBAL=-O3 AR=gcc-ar"]
        command += ["--trace", "--trace-depth", "1"] if self._traced else []
        timed([*command, "system.v", HERE / "verilator_main.cpp"], self.folder)

    def rate(self, work: Workload, cycles: int) -> float:
        """Cycles a second, without the time to start."""
        command, cycles = ["./obj/Vsystem"], min(cycles, work.cycles)
        return cycles / (self.execute(command, work, cycles) - self.execute(command, work, 1))


class Official:
    """The course's Java simulator, through its command line."""

    def __init__(self, jar: Path, folder: Path) -> None:
        self.command = ["java", "-jar", str(jar.resolve()), "-i", "cli"]
        self.folder = folder

    def script(self, program: sm213.Program, *commands: str) -> str:
        """What to type to run this program."""
        (self.folder / "program.machine").write_bytes(sm213.encode_image(program, ".machine"))
        return "\n".join(['load "program.machine"', *commands, "quit", ""])

    def rate(self, work: Workload) -> float:
        """Instructions a second, without the time to start and load."""
        script = self.script(work.program, "run", "examine %r0")
        seconds, output = timed(self.command, self.folder, script)
        if f"{work.result:#x} " not in output:
            raise SystemExit(f"the official simulator disagrees on {work.program.name}: {output}")
        idle, _ = timed(self.command, self.folder, self.script(work.program))
        return work.instructions / (seconds - idle)
