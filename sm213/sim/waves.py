"""A run's waveforms: a VCD, and beside it a GTKWave save file that lays the signals out."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from vcd.gtkw import GTKWColor, GTKWSave

from sm213.engine.simulator import Probe
from sm213.engine.vcd import CYCLE_NS, Column, VcdWriter
from sm213.files import replacing

from . import instruction_probe
from .hardware import HardwareMachine

TOP = "sm213"

#: What GTKWave shows at first. All other signals follow in closed groups, one for each block.
_OPEN_GROUPS = {
    "Control": ["*instruction", "control_unit.state_name", "pc.value", "fetch.pc"],
    "Hazards": [f"hazards.{name}" for name in ("stall", "jump", "flush", "memory_bubble_name")],
    "Registers": ["registers.*"],
    "Memory": ["bus.address", "bus.write*", "bus.read_data"],
    "Instruction register": ["ir.head.*", "ir.ext"],
    "Result": ["{writer}.control.source_name", "register_file.write*"],
}


def _namer(names: dict[int, str]) -> Callable[[int], str]:
    return lambda value: names.get(value, str(value))


def columns_of(probes: dict[str, Probe]) -> list[Column]:
    """The core's signals. An enumeration appears twice: as a number, and by name."""
    columns = []
    for path, probe in probes.items():
        if path.rpartition(".")[2] == instruction_probe.SHOWN:
            columns.append(Column(path, probe.place, probe.width, instruction_probe.describe))
        elif not path.startswith("rig."):
            columns.append(Column(path, probe.place, probe.width))
            if probe.names:
                columns.append(
                    Column(f"{path}_name", probe.place, probe.width, _namer(probe.names))
                )
    return columns


def _short_name(path: str) -> str:
    """GTKWave shows only what follows the last dot, and `pc.value` must not become `value`."""
    stage_or_path = path.removesuffix(f".{instruction_probe.SHOWN}")
    return stage_or_path.removesuffix("_name").replace("pc.value", "pc")


def save_file(vcd_name: str, columns: list[Column], first_time: int) -> str:
    """The text of the .gtkw. It finds the VCD beside itself, wherever the two are moved."""
    text = io.StringIO()
    save = GTKWSave(text)
    # GTKWave applies the way from the one path to the other to where the save file really is.
    save.dumpfile(vcd_name, abspath=False)
    save.savefile(str(Path(vcd_name).with_suffix(".gtkw")), abspath=False)
    save.timestart(first_time)
    save.size(1400, 860)
    save.zoom_markers(-4.6)
    save.signals_width(200)
    save.sst_expanded(False)
    save.trace(f"{TOP}.clk")

    def group(title: str, members: list[Column], *, closed: bool) -> None:
        with save.group(title, closed=closed):
            for column in members:
                bits = f"[{column.width - 1}:0]" if column.width > 1 and not column.describe else ""
                save.trace(
                    f"{TOP}.{column.path}{bits}",
                    alias=_short_name(column.path),
                    color=GTKWColor.yellow if column.describe else None,
                    rjustify=not column.describe,
                )

    named = {column.path for column in columns}
    left = [column for column in columns if f"{column.path}_name" not in named]
    # A pipeline's decoder is two instructions ahead of the one that writes a register.
    writer = "memory" if "memory.pc" in named else "decoder"
    for title, patterns in _OPEN_GROUPS.items():
        wanted = [pattern.format(writer=writer) for pattern in patterns]
        members = [c for pattern in wanted for c in left if fnmatchcase(c.path, pattern)]
        if members:
            group(title, members, closed=False)
    blocks: dict[str, list[Column]] = {}
    for column in left:
        block, dot, _ = column.path.partition(".")
        if block != "registers" and column.path != instruction_probe.SHOWN:
            blocks.setdefault(block if dot else "core", []).append(column)
    for block, members in blocks.items():
        group(block, members, closed=True)
    return text.getvalue()


class Waves:
    """Records the cycles of a run that lie in `window`."""

    def __init__(self, machine: HardwareMachine, writer: VcdWriter, window: range) -> None:
        self._machine, self._writer, self._window = machine, writer, window

    def prepare(self, cycles: int) -> int:
        """Ready the machine for a run of at most `cycles`, and say how long that run may be."""
        now, window = self._machine.cycles, self._window
        self._machine.on_trace = self._writer.write if now in window else None
        edge = window.start if now < window.start else window.stop
        return min(cycles, edge - now) if now < edge else cycles

    def finish(self) -> None:
        """Add the cycle after the last, in which the last instruction's effect shows."""
        machine, simulator = self._machine, self._machine.simulator
        if machine.cycles <= self._window.stop:
            self._writer.write(simulator.present_row(), machine.cycles)


@contextmanager
def recording(machine: HardwareMachine, path: Path, window: range) -> Iterator[Waves]:
    """Write `path` and its .gtkw, unless the block ends in an exception."""
    columns = columns_of(machine.simulator.probes)
    try:
        with replacing(path) as file:
            waves = Waves(
                machine, VcdWriter(file, TOP, columns, machine.simulator.row_size), window
            )
            yield waves
            waves.finish()
            if path.is_file() or not path.exists():  # a pipe or a device has no "beside"
                first_time = CYCLE_NS * min(window.start, machine.cycles)
                with replacing(path.with_suffix(".gtkw")) as layout:
                    layout.write(os.fsencode(save_file(path.name, columns, first_time)))
    finally:
        machine.on_trace = None
