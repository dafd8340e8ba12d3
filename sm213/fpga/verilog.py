"""Exports a core as Verilog."""

import re

from amaranth.back import rtlil

from sm213.asm import InputError
from sm213.engine.yosys import run_yosys
from sm213.hdl.memory_map import MemoryMap
from sm213.sim.cores import Core

_HEADER = """\
// The {name} SM213 core, for {size} bytes of RAM. Generated from Amaranth by `sm213 verilog`.
// Yosys writes `a + b` and `a == 1'h1` with operands of unequal widths, and `!a` for `a == 0`.
// Verilog defines all of these, so that one warning is off, for this file only.
/* verilator lint_save */
/* verilator lint_off WIDTH */
"""
_FOOTER = "/* verilator lint_restore */\n"

# `proc` turns each Switch into multiplexers, so the export has no `always @*`, which Icarus would
# not run until an input changes. -noparallelcase keeps the cases of each from overlapping.
_COMMANDS = "proc -norom\nmemory_collect\nwrite_verilog -noattr -noparallelcase"
#: An `Assert` is left out, as it would become SystemVerilog.
_ASSERT = re.compile(r"(?ms)^ *cell \$check .*?^ *end$")


def export(core: Core, memory_bytes: int) -> str:
    """One file with a module for each block, and no path of this computer in it."""
    try:
        memory_map = MemoryMap(memory_bytes)
    except ValueError as error:
        cause = str(error).replace("ram_bytes", "the memory's size")
        raise InputError(f"error: {cause}") from None
    source = rtlil.convert(core.make(memory_map), name=f"sm213_{core.name}", emit_src=False)
    text = run_yosys(_ASSERT.sub("", source), _COMMANDS)
    return _HEADER.format(name=core.name, size=memory_bytes) + text + _FOOTER
