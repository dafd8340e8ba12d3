"""A check that cannot fail proves nothing, so here are broken blocks and cores for it to catch."""

import shlex
from pathlib import Path

import pytest
from harness import run
from vcdvcd import VCDVCD

from sm213.asm.isa import Stop
from sm213.hdl.alu import Alu
from sm213.hdl.control_unit import ControlUnit, State
from sm213.hdl.control_word import AluFunction
from sm213.hdl.decoder import Decoder
from sm213.hdl.multicycle import Multicycle
from sm213.hdl.register_file import RegisterFile
from sm213.hdl.shifter import Shifter
from sm213.model.blocks import STEPS, check_block
from sm213.sim.cores import CORES

# In Amaranth the last assignment wins, so each of these adds one wrong line to a good block.


class AluThatOrs(Alu):
    def elaborate(self, platform):
        m = super().elaborate(platform)
        with m.If(self.function == AluFunction.ADD):
            m.d.comb += self.result.eq(self.s | self.d)
        return m


class ShifterThatDropsTheSign(Shifter):
    def elaborate(self, platform):
        m = super().elaborate(platform)
        with m.If(self.amount < 0):
            m.d.comb += self.result.eq(self.value >> (-self.amount)[:5])
        return m


class RegisterFileThatLosesR2(RegisterFile):
    def elaborate(self, platform):
        m = super().elaborate(platform)
        m.d.comb += self.r[2].eq(0)
        return m


class DecoderThatAllowsOpcode5(Decoder):
    def elaborate(self, platform):
        m = super().elaborate(platform)
        with m.If(self.head.opcode == 5):
            m.d.comb += self.control.stop.eq(Stop.NONE)
        return m


class ControlUnitThatHangsInStore(ControlUnit):
    def elaborate(self, platform):
        m = super().elaborate(platform)
        with m.If(self.state == State.STORE):
            m.d.sync += self.state.eq(State.STORE)
        return m


class ControlUnitThatDawdles(ControlUnit):
    def elaborate(self, platform):
        m = super().elaborate(platform)
        with m.If(self.state == State.DECODE):
            m.d.sync += self.state.eq(State.STORE)
        with m.If(~self.control.store):
            m.d.comb += self.store.eq(0)
        return m


BLOCKS = {
    "alu": (AluThatOrs, "add with s = 1 and d = 1: expected 0x00000002, got 0x00000001"),
    "shifter": (
        ShifterThatDropsTheSign,
        "shr $1 of 0x80000000: expected 0xc0000000, got 0x40000000",
    ),
    "register_file": (
        RegisterFileThatLosesR2,
        "after writing 3 to r2: expected r.2 = 0x00000003, got 0x00000000",
    ),
    "decoder": (
        DecoderThatAllowsOpcode5,
        "head 0x5000 (illegal): expected control.stop = ILLEGAL_INSTRUCTION, got NONE",
    ),
    "control_unit": (
        ControlUnitThatHangsInStore,
        "a store, in EXECUTE: expected state = EXECUTE, got STORE",
    ),
}


@pytest.mark.parametrize("name", STEPS)
def test_a_broken_block_fails_on_its_simplest_wrong_case(name):
    block, message = BLOCKS[name]
    assert str(check_block(block(), STEPS[name]())) == message


SOURCE = """.pos 0x100
ld  $3, r1
ld  $5, r2
add r1, r2
st  r1, (r0)
halt
"""

# The broken block; the cycle and the line to blame; the subject, expected and actual.
FAULTS = {
    "wrong result": ({"alu": AluThatOrs}, 8, 4, "written to r2", "0x00000008", "0x00000007"),
    "wrong timing": ({"control_unit": ControlUnitThatDawdles}, 3, 2, "cycles taken", "3", "4"),
    "lost register": (
        {"register_file": RegisterFileThatLosesR2},
        *(15, 6, "r2 at the end", "0x00000008", "0x00000000"),
    ),
    "hang": (
        {"control_unit": ControlUnitThatHangsInStore},
        *(73, 5, "cycles taken", "a few", "more than 64: it hangs"),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_core_is_a_mismatch_that_says_where_and_what(fault, tmp_path):
    blocks, cycle, line, subject, expected, actual = FAULTS[fault]
    core = CORES["multicycle"]._replace(make=lambda memory: Multicycle(memory, **blocks))

    result = run(core, "amaranth", SOURCE, check=core, mismatch_vcd=tmp_path / "fault.vcd")

    assert result.stop == "mismatch"
    assert f"in cycle {cycle} " in result.message
    assert f"program.s:{line}" in result.message
    assert f"{subject}:\n  expected  {expected}\n  actual    {actual}\n" in result.message
    layout = Path(shlex.split(result.message.splitlines()[-1])[-1])
    assert "fault.vcd" in layout.read_text()
    assert VCDVCD(str(layout.with_suffix(".vcd"))).endtime > 10 * cycle


def test_a_core_that_hangs_is_stopped_and_blamed_without_a_check():
    core = CORES["multicycle"]._replace(
        make=lambda memory: Multicycle(memory, control_unit=ControlUnitThatHangsInStore)
    )

    result = run(core, "amaranth", SOURCE, max_cycles=10**9)

    assert (result.stop, result.instructions) == ("limit", 3)
    assert result.message.startswith("The CPU hangs at program.s:5\n")
