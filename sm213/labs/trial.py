"""Tests a student's blocks: each by itself, and then together in whole programs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from amaranth import Const, Shape
from amaranth.lib import wiring

from sm213.asm import assemble
from sm213.files import replacing
from sm213.machines import make_machine
from sm213.model.blocks import STEP_NS, STEPS, Failure, check_block
from sm213.model.random_programs import random_program
from sm213.model.step import Step
from sm213.sim.cores import Core
from sm213.sim.diagnosis import viewer_command
from sm213.sim.engines import Notify
from sm213.sim.hardware import HardwareMachine
from sm213.sim.runner import Options, run_on
from sm213.sim.streams import Streams

from .catalogue import ports_of
from .mistakes import blamed_on, short
from .plug import how_it_hangs, plug
from .student import StudentBlock

_RANDOM_PROGRAMS = 120
_SYSTEM_CALLS = """.pos 0x100
        ld   $text, r1
        ld   $4, r2
        sys  $0
        ld   $1, r0
        sys  $1
        mov  r1, r0
        ld   $4, r1
        sys  $2
        halt
text:   .long 0
"""


class Verdict(NamedTuple):
    """How one part of the test went."""

    part: str  #: a block's name, or "programs"
    passed: bool
    message: str
    waveform: Path | None = None


def try_blocks(
    core: Core, blocks: Sequence[StudentBlock], notify: Notify, progress: Callable[[str], None]
) -> Iterator[Verdict]:
    """A verdict on each block and, if all of them pass, on programs."""
    passed = True
    for block in blocks:
        verdict = _try_alone(block, progress)
        passed &= verdict.passed
        yield verdict
    if passed:
        yield _try_programs(plug(core, blocks), blocks, notify, progress)


def _beside(block: StudentBlock, part: str, ending: str) -> Path:
    """Where the evidence of a failure goes."""
    stem = block.file.stem if part in block.file.stem else f"{block.file.stem}-{part}"
    return Path(short(block.file.with_name(f"failed-{stem}{ending}")))


def _try_alone(block: StudentBlock, progress: Callable[[str], None]) -> Verdict:
    # A block with a clock is wrong because of all that went before; the others, by one step.
    history: deque[Step] = deque(maxlen=None if block.lab.clocked or block.clocked_at else 1)
    count = 0

    def steps() -> Iterator[Step]:
        nonlocal count
        for count, step in enumerate(STEPS[block.lab.name](), 1):
            if count % 2000 == 0:
                progress(f"Testing {block}: {count:,} steps")
            history.append(step)
            yield step

    if failure := _check(block, steps()):
        return _failed(block, failure, list(history))
    return Verdict(block.lab.name, True, f"{block} passes the {count:,} steps of its testbench")


def _check(block: StudentBlock, steps: Iterable[Step], vcd: Path | None = None) -> Failure | None:
    with blamed_on(block.home):
        return check_block(block.make(), steps, vcd)


def _simplest(block: StudentBlock, failure: Failure) -> Failure:
    """Clear one bit of the operands after another, for as long as it still fails."""
    while make := block.lab.step:
        inputs = failure.step.inputs
        simpler = [
            make(**{**inputs, name: value & ~(1 << bit)})
            for name, value in inputs.items()
            if isinstance(value, int) and value > 0
            for bit in reversed(range(32))
            if value >> bit & 1
        ]
        if not (smaller := _check(block, simpler)):
            break
        failure = smaller
    return failure


def _failed(block: StudentBlock, failure: Failure, steps: list[Step]) -> Verdict:
    if not (block.lab.clocked or block.clocked_at):
        failure = _simplest(block, failure)
        steps = [failure.step]
    vcd = _beside(block, block.lab.name, ".vcd")
    vcd.touch()  # a folder that cannot be written is no fault of the block's
    _check(block, steps, vcd)

    lines = [f"{block} fails:", f"  {failure}"]
    if block.lab.clocked and len(steps) > 1:
        lines += ["The steps just before it:", *(f"  {step.what}" for step in steps[-4:-1])]
    if block.clocked_at and not block.lab.clocked:
        file, line = block.clocked_at
        lines.append(f"{short(file)}:{line} uses `m.d.sync`, but this block must answer at once.")
    if how := how_it_hangs(block):
        lines.append(f"It would hang the core, as {how}.")
    time = STEP_NS * (len(steps) - 1)
    lines.append(f"To see it, look at {time} ns in: {viewer_command(vcd)}")
    return Verdict(block.lab.name, False, "\n".join(lines), vcd)


def _programs() -> Iterator[str]:
    """The shortest first, so that the first to fail is easy to read."""
    for seed in range(_RANDOM_PROGRAMS):
        yield random_program(5000 + seed, pieces=1 + seed, repeats=1 + seed // 40)
    yield _SYSTEM_CALLS


def _try_programs(
    core: Core, blocks: Sequence[StudentBlock], notify: Notify, progress: Callable[[str], None]
) -> Verdict:
    machine = cast(HardwareMachine, make_machine(core, "compiled", notify))
    vcd, saved = (_beside(blocks[0], "program", ending) for ending in (".vcd", ".s"))
    instructions = count = 0
    for count, source in enumerate(_programs(), 1):
        progress(f"Running program {count}")
        program, streams = assemble(source, str(saved)), Streams(b"lab\n", None, None)
        result = run_on(machine, program, streams, Options(check=core, mismatch_vcd=vcd))
        if result.stop == "mismatch":
            with replacing(saved) as file:
                file.write(source.encode())
            lines = [f"A program goes wrong on the {core.name} core.", result.message]
            lines += filter(None, (_in_its_own_terms(block, machine) for block in blocks))
            return Verdict("programs", False, "\n".join(lines), vcd)
        instructions += result.instructions
    agree = f"{count} programs ({instructions:,} instructions) agree with the reference model"
    return Verdict("programs", True, f"On the {core.name} core, {agree}")


def _in_its_own_terms(block: StudentBlock, machine: HardwareMachine) -> str | None:
    """The machine stands at the mismatch, so the block may still have the inputs at fault."""
    if not block.lab.step:
        return None
    ports = ports_of(block.lab)
    inputs = {
        name: Const(machine.simulator.peek(f"{block.lab.name}.{name}"), Shape.cast(p.shape)).value
        for name, p in ports.items()
        if p.flow == wiring.In
    }
    failure = _check(block, [block.lab.step(**inputs)])
    return failure and f"The cause is {block}:\n  {_simplest(block, failure)}"
