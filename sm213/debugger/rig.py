"""The test bench with a debugger's tables, so that a run finds its breakpoints at full speed.

Each table has one bit for each thing that could be watched. The host sets the bits, and the
retiring instruction looks itself up. None of this is part of the core.
"""

from dataclasses import replace

from amaranth import Cat, Module, Signal, Value
from amaranth.lib.memory import Memory

from sm213.asm.isa import MEMORY_BYTES
from sm213.engine.design import Design
from sm213.sim.cores import Core
from sm213.sim.rig import rig

from .points import Retirement

ADDRESS_BITS = MEMORY_BYTES.bit_length() - 1
TABLE_WIDTH = 32


def debug_rig(core: Core) -> Design:
    """`rig`, whose `until` is also high for an instruction that the tables mark."""
    design = rig(core)
    m = Module()
    m.submodules.rig = design.top
    retired = {
        name.removeprefix("retired."): Value.cast(value)
        for name, value in design.probes.items()
        if name.startswith("retired.")
    }
    retired["head"] = Value.cast(design.probes["rig.effect.head"])

    def marked(name: str, index: Value) -> Value:
        low = TABLE_WIDTH.bit_length() - 1
        m.submodules[name] = table = Memory(shape=TABLE_WIDTH, depth=1 << len(index) - low, init=[])
        port = table.read_port(domain="comb")
        m.d.comb += port.addr.eq(index[low:])
        return (port.data >> index[:low])[0]

    arrives = marked("code_table", retired["next_pc"][1:ADDRESS_BITS])
    uses_register = marked("head_table", retired["head"][:16])
    uses_word = (retired["load"] | retired["store"]) & marked(
        "data_table", Cat(retired["address"][2:ADDRESS_BITS], retired["store"])
    )
    until = design.probes["rig.until"] | retired["valid"] & (arrives | uses_register | uses_word)

    # What the host needs to know of the instruction that ended a run.
    last = {name: Signal(len(retired[name])) for name in Retirement._fields}
    with m.If(until):
        m.d.sync += [signal.eq(retired[name]) for name, signal in last.items()]
    between = Signal(init=1)
    with m.If(~design.probes["rig.stopped"]):
        m.d.sync += between.eq(retired["valid"])

    probes = {f"rig.last.{name}": signal for name, signal in last.items()}
    probes |= {"rig.until": until, "rig.between": between | design.probes["rig.stopped"]}
    return replace(design, top=m, probes={**design.probes, **probes})
