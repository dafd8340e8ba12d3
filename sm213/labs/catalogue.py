"""The blocks that a student can write, in teaching order."""

import inspect
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from amaranth.lib import wiring

from sm213.asm.isa import FORM, REGISTERS, SYSTEM_CALLS, form_of
from sm213.hdl.alu import Alu
from sm213.hdl.control_unit import ControlUnit
from sm213.hdl.decoder import Decoder
from sm213.hdl.register_file import RegisterFile
from sm213.hdl.shifter import Shifter
from sm213.model.datapath_steps import ALU_FUNCTIONS, alu_step, shifter_step
from sm213.model.step import Step


class Lab(NamedTuple):
    """One block to write."""

    name: str  #: the cores' keyword for it, and its key in `STEPS`
    block: type[wiring.Component]  #: ours, whose class name and ports a student's must have
    topic: str
    task: str  #: what its ports and comments leave unsaid
    clocked: bool = False
    #: Its docstring goes on to say how it works, which is the answer, so a skeleton has one line.
    spoils: bool = False
    #: Makes the step that has these inputs, for a block whose result depends on nothing else.
    step: Callable[..., Step] | None = None


def _alu_functions() -> str:
    """Such as "ADD gives d + s", for each."""
    results = ((name, FORM[name].effect.partition("← ")[2]) for name in ALU_FUNCTIONS.values())
    text = ", ".join(f"{name.upper()} gives {result}" for name, result in results)
    return text.replace("r[", "").replace("]", "").replace("−", "-")  # as Python has them


def _illegal_starts() -> str:
    """The ranges of first bytes that no instruction has, whatever its registers."""
    found = []
    for illegal, run in groupby(range(256), key=_starts_nothing):
        first, *others = (f"{byte:02X}" for byte in run)
        found += [" to ".join([first, *others[-1:]])] * illegal
    return ", ".join(found)


def _starts_nothing(byte: int) -> bool:
    form = form_of(byte >> 4 << 12)
    return not (form_of(byte << 8) or (form and 0 in form.register_digits))


_ALL = (
    Lab(
        "alu",
        Alu,
        "multiplexers, two's complement",
        f"""{_alu_functions()}. Start with `with m.Switch(self.function):` and
        `with m.Case(AluFunction.MOV):`.""",
        spoils=True,
        step=alu_step,
    ),
    Lab(
        "shifter",
        Shifter,
        "signed and unsigned values, slices",
        """`shl $3` arrives as an amount of 3 and `shr $3` as −3. An amount of 33 shifts left by 1,
        and −33 right by 1. Amaranth shifts only by an unsigned amount, such as `self.amount[:5]`,
        and `>>` keeps the sign only of a value that is `.as_signed()`.""",
        spoils=True,
        step=shifter_step,
    ),
    Lab(
        "register_file",
        RegisterFile,
        "flip-flops, enables, the clock edge",
        """Eight `Signal(32)`s will do as well as block RAM. `m.d.sync` assigns at the clock edge.
        While `read` is 0, `values` keep what they held, even if their registers change.""",
        clocked=True,
    ),
    Lab(
        "decoder",
        Decoder,
        "the instruction set, bit by bit",
        f"""`sm213 asm` shows any instruction's encoding. A field that an instruction does not use
        may hold anything, except that `source` is ADDRESS for a nop. For an illegal instruction,
        only `stop` matters: that is a first byte of {_illegal_starts()}, a register above
        r{REGISTERS - 1}, or `sys` above {len(SYSTEM_CALLS) - 1}.""",
    ),
    Lab(
        "control_unit",
        ControlUnit,
        "state machines, faults",
        """`control` and `r_op0` are this instruction's from DECODE on. `pause` is obeyed in FETCH:
        go to STOPPED without `advance`. `stop` is the first of these that applies: BAD_FETCH, which
        must be remembered from FETCH; `control.stop`; BAD_ADDRESS, if it loads or stores. An
        instruction that stops still retires, but does not write, store or jump. A bad fetch does
        not `advance`. A store goes through STORE even with a bad address, but not if it is illegal
        or was not fetched. In STORE, ask for ADDRESS; in STOPPED, for the PC.""",
        clocked=True,
    ),
)

LABS = {lab.name: lab for lab in _ALL}


def ports_of(lab: Lab) -> dict[str, wiring.Member]:
    """The ports that our block declares."""
    return dict(inspect.get_annotations(lab.block))
