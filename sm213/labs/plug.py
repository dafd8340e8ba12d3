"""Puts a student's blocks into a core."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from amaranth.back import rtlil
from amaranth.lib import wiring

from sm213.asm import assemble, instruction_text
from sm213.engine.simulator import UnsupportedError
from sm213.hdl.memory_map import MemoryMap
from sm213.hdl.multicycle import Multicycle
from sm213.hdl.pipelined import Pipelined
from sm213.machines import make_machine
from sm213.sim.cores import Core, find_core
from sm213.sim.hardware import PATIENCE, HardwareMachine

from .mistakes import blamed_on, mistake, short
from .student import StudentBlock, read_blocks

_CLASSES = {"multicycle": Multicycle, "pipelined": Pipelined}
#: An instruction of each kind that a control unit tells apart.
_SAMPLE = """
ld $0x100, r1
st r1, (r1)
ld (r1), r2
inc r2
beq r2, end
bgt r2, end
end: halt
"""


class PluggedCore(Core):
    """A core that can stand wherever its name does: in a message, or sent to another process."""

    blocks: Sequence[StudentBlock]

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(core_with, core=self.name), tuple(block.file for block in self.blocks)

    def refuse_hang(self) -> None:
        """Raise InputError if it hangs even on a few plain instructions."""
        for block in self.blocks:
            if how := how_it_hangs(block):
                advice = f"For a waveform, run: sm213 lab test {short(block.file)}"
                raise mistake(block.home, f"this block hangs the core, as {how}", advice)


def plug(core: Core, blocks: Sequence[StudentBlock]) -> PluggedCore:
    """The core with these blocks in place of ours. Raises InputError if they make a loop in it."""
    for block in blocks:
        if block.lab.name == "control_unit" and core.name != "multicycle":
            raise mistake(block.home, f"the {core.name} core has no control unit to replace")

    def make(memory_map: MemoryMap) -> wiring.Component:
        return _CLASSES[core.name](memory_map, **{block.lab.name: block.make for block in blocks})

    with blamed_on(blocks[0].home):
        rtlil.convert(make(MemoryMap()))
    plugged = PluggedCore(*core._replace(make=make))
    plugged.blocks = blocks
    return plugged


def core_with(*files: str | Path, core: str = "multicycle") -> PluggedCore:
    """A core with the blocks that these files define. It runs them, as Python would.

    Raises InputError for a mistake in a file.
    """
    return plug(find_core(core), read_blocks(files))


def how_it_hangs(block: StudentBlock) -> str | None:
    """Where a short program gets stuck with this control unit. No other block can hang a core."""
    if block.lab.name != "control_unit":
        return None
    machine = cast(
        HardwareMachine, make_machine(plug(find_core("multicycle"), [block]), "amaranth")
    )
    program = assemble(_SAMPLE)
    try:
        machine.load(program)
    except UnsupportedError:
        return "it is not in STOPPED at the start"
    for _ in range(2):  # one run to reach the hang, and one in which nothing finishes
        if machine.run(2 * PATIENCE):
            return None
        if machine.hung:
            head = int.from_bytes(program.image()[machine.pc :][:2])
            mnemonic = instruction_text(head).split()[0]
            return f"it never finishes `{mnemonic}`: it is in {machine.control_state}"
    return None
