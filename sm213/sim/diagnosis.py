"""Says in words why a run stopped, where, and what is probably wrong."""

import os
from pathlib import Path

from sm213.asm import Item, Program, instruction_text
from sm213.asm.errors import printable
from sm213.asm.isa import (
    MEMORY_BYTES,
    REGISTERS,
    STACK_POINTER,
    SYSTEM_CALLS,
    WORD_MASK,
    Stop,
    form_of,
)
from sm213.model.reference import EFFECT_FIELDS, Model, signed

from .hardware import HardwareMachine
from .lockstep import Mismatch
from .machine import Machine
from .result import counted

#: In C, only a null pointer leads below this address, until the stack grows down to it.
NULL_REACH = 0x1000
#: How far past a limit the model looks, to see what loop the program is in.
_LOOK_AHEAD = 3000
_ASTRAY = (
    "\nThe program has nothing at {:#x}. If `j (r6)` led there, "
    "the call needs `gpc $6, r6` before its `j`."
)


def place(program: Program, address: int) -> str:
    """`sum.s:12`, or the address if no line made what is there."""
    found = program.source_at(address)
    return f"{found[0]}:{found[1]}" if found else f"{address:#x}"


def _at(program: Program, address: int) -> str:
    """The place, and the source line under it."""
    found = program.source_at(address)
    return _quoted(*found) if found else f"at {address:#x}"


def _quoted(file: str, line: int, text: str) -> str:
    return f"at {file}:{line}\n{line:>6} | {printable(text.expandtabs().strip())[:120]}"


def _in_c(program: Program, machine: Machine, pc: int) -> str:
    """Like `_at`, but for C: the user's innermost line, and then the calls that led there."""
    if not program.is_compiled:
        return _at(program, pc)
    from sm213.cc import faults

    line, calls = faults.whereabouts(program, pc, machine.registers, machine.read)
    return (_quoted(*line) if line else f"at {pc:#x}") + calls


def _model_of(machine: Machine, pc: int, window: int) -> Model:
    """The reference model with the machine's registers and the memory near `pc`."""
    model = Model(machine.memory_bytes)
    model.pc, model.registers = pc, machine.registers
    start, end = max(pc - window, 0), min(pc + window, machine.memory_bytes)
    if start < end:
        model.write(start, machine.read(start, end - start))
    return model


def _runs_off(program: Program, item: Item) -> bool:
    """Could this instruction be followed by something that is not one?"""
    form, after = form_of(int.from_bytes(item.data[:2])), program.item_at(item.end)
    goes_on = not form or form.falls_through or program.is_call(item)
    return item.is_code and goes_on and not (after and after.is_code)


def _outside_the_code(program: Program, machine: Machine, address: int) -> str:
    """A hint, if the machine was not running one of the program's instructions."""
    item = program.item_at(address)
    if program.is_compiled and not (item and item.is_code):
        from sm213.cc import faults

        if line := faults.failed_call(program, machine.registers):
            return f"\nIt called a function pointer that is null or wrong {_quoted(*line)}"
        return (
            "\nAn array that overflowed may have replaced a return address or a function pointer."
        )
    if (item and item.is_code) or address % 2 or address > MEMORY_BYTES:  # only a jump gets there
        return ""
    for earlier in reversed(program.by_address):
        if earlier.end <= address and _runs_off(program, earlier):
            return (
                f"\nThe program ran off the end of its code: a `halt` is probably missing after "
                f"the instruction {_at(program, earlier.address)}"
            )
    return ""


def _overwritten(program: Program, machine: Machine, pc: int) -> str:
    """A hint, if the instruction at `pc` is no longer the program's."""
    item = program.item_at(pc)
    if not (item and item.is_code) or machine.read(item.address, len(item.data)) == item.data:
        return ""
    return (
        "\nThe program has overwritten its own code here. Look for a store through a wrong "
        "pointer, or past the end of an array or of the stack."
    )


def _misplaced(program: Program, address: int, text: str) -> str:
    """A hint, if an assembly program's bad address comes of a usual slip."""
    item = program.item_at(address)
    if item and item.line and len(item.data) % 4 == (address - item.address) % 4 == 0:
        return f"\nThe data at {place(program, address)} is not aligned: put a `.pos` before it."
    if "(r5" in text and address > WORD_MASK - MEMORY_BYTES:
        return "\nr5 starts at 0. Load the address of the stack's end into it before any push."
    return ""


def _why_illegal(head: int) -> str:
    if form_of(head & 0xFF00) == form_of(0xF100):
        return f"there is no system call {head & 0xFF}; they are 0 to {len(SYSTEM_CALLS) - 1}"
    if form_of(head & 0xF077 if head >> 12 != 6 else head & 0xFF77):
        return f"{head:04x} names a register above r{REGISTERS - 1}"
    return f"no instruction starts with {head:04x}"


def stopped(stop: Stop, machine: Machine, program: Program) -> str:
    """The message for a halt or a fault."""
    pc = machine.stopped_at
    hint = _outside_the_code(program, machine, pc)
    memory = f"memory, which ends at {machine.memory_bytes - 1:#x}"
    if stop == Stop.HALT and program.is_compiled and not program.source_at(pc):
        from sm213.cc import faults

        return faults.ending(program, pc, machine.registers)
    if stop == Stop.HALT:
        return f"Halted {_at(program, pc)}{hint}"
    if stop == Stop.BAD_FETCH:
        why = "is at an odd address" if pc % 2 else f"is not within {memory}"
        check = "\nCheck the jump that led there, and the return address or pointer that it used."
        return f"Bad address: the instruction at {pc:#x} {why}{hint or check}"

    hint = hint or _overwritten(program, machine, pc)
    effect = dict(zip(EFFECT_FIELDS, _model_of(machine, pc, 6).step(), strict=True))
    if effect["stop"] != stop:
        name = "Illegal instruction" if stop == Stop.ILLEGAL_INSTRUCTION else "Bad address"
        return f"{name} {_at(program, pc)}\nThe reference model does not fault so: try --check."
    if stop == Stop.ILLEGAL_INSTRUCTION:
        why = _why_illegal(effect["head"])
        return f"Illegal instruction {_in_c(program, machine, pc)}\n{why}{hint}"
    address = effect["address"]
    if program.is_compiled:
        from sm213.cc import faults

        if known := faults.cause(program, pc, address, machine.registers):
            return f"{known[0]} {_in_c(program, machine, pc)}\n{known[1]}".rstrip()
    why = "not a multiple of 4" if address < machine.memory_bytes else f"outside {memory}"
    text = instruction_text(effect["head"], effect["ext"], pc)
    if not (hint or program.is_compiled):
        hint = _misplaced(program, address, text)
    where = _in_c(program, machine, pc)
    return f"Bad address {where}\n`{text}` used {address:#x}, which is {why}{hint}"


def bad_buffer(cause: str, machine: Machine, program: Program) -> str:
    """The message for a system call that faults."""
    where = _in_c(program, machine, machine.stopped_at)
    return f"Bad address {where}\nThe system call failed: {cause}"


def _loop(machine: Machine, program: Program, input_ended: bool) -> str:
    """Where the program goes on from here, if it keeps coming back."""
    model = _model_of(machine, machine.pc, machine.memory_bytes)
    visited: list[int] = []
    reads = False
    while len(visited) < _LOOK_AHEAD:
        visited.append(model.pc)
        stop = model.step()[-1]
        if stop in SYSTEM_CALLS:  # suppose that it succeeds, unless it cannot
            reads |= stop == Stop.SYS_READ
            done = 0 if stop == Stop.SYS_EXEC else model.registers[2]
            model.set_register(0, WORD_MASK if stop == Stop.SYS_READ and input_ended else done)
        elif stop:
            guessed = reads and not input_ended
            return "" if guessed else f"\nIt had only {counted(len(visited), 'instruction')} to go."
    recent = set(visited[_LOOK_AHEAD // 2 :])
    if program.is_compiled:  # the runtime's lines would mean nothing to the user
        recent = set(filter(program.source_at, recent))
    if len(recent) in (0, _LOOK_AHEAD // 2):
        return ""
    # In C, a loop's test has the first line, but the last instructions.
    ordered = sorted(recent, key=lambda at: (program.is_compiled and program.source_at(at), at))
    first, last = place(program, ordered[0]), place(program, ordered[-1])
    label = program.describe(min(recent))
    named = f" (`{label}`)" if label in program.labels and not program.is_compiled else ""
    span = f"at {first}{named}" if first == last else f"between {first}{named} and {last}"
    ended = "\nIts input had ended, so each `sys $0` gave -1." if reads and input_ended else ""
    astray = "" if program.item_at(min(recent)) else _ASTRAY.format(min(recent))
    return f"\nIt was looping {span}.{astray}{ended}"


def cut_short(
    reason: str, advice: str, machine: Machine, program: Program, *, input_ended: bool
) -> str:
    """The message for a run that met a limit or was interrupted."""
    hint = _outside_the_code(program, machine, machine.pc) or _loop(machine, program, input_ended)
    return f"{reason} {_in_c(program, machine, machine.pc)}{hint}\n{advice}".rstrip()


def is_null(address: int, machine: Machine) -> bool:
    """Can only a null or unset pointer have led a C program to this address?"""
    return address < NULL_REACH and address < signed(machine.registers[STACK_POINTER])


def null_pointer(opening: str, address: int, machine: Machine, program: Program) -> str:
    """The message for the load or store that has just used such an address."""
    where = _in_c(program, machine, machine.pc - 2)
    return (
        f"{opening} followed a null or unset pointer {where}\n"
        f"That used address {address:#x}, which is ordinary memory here, so the CPU did not fault. "
        "Elsewhere it is a segmentation fault."
    )


def hung(machine: Machine, program: Program) -> str:
    """The message for a CPU that has stopped retiring instructions."""
    state = isinstance(machine, HardwareMachine) and machine.control_state
    return (
        f"The CPU hangs {_at(program, machine.pc)}\n"
        "It never finishes this instruction, so the fault is in the hardware."
        f"{f' The control unit is in {state}.' if state else ''}\n"
        "`sm213 run --check` writes a waveform of the cycles that led there."
    )


def interrupted_call(machine: Machine, program: Program) -> str:
    """The message for Ctrl-C while a system call waits."""
    where = _in_c(program, machine, machine.stopped_at)
    return f"Interrupted while waiting for input or output {where}"


def viewer_command(vcd: Path) -> str:
    """The command that opens a waveform."""
    import shlex

    name = str(vcd.with_suffix(".gtkw"))
    quoted_for_windows = f'"{name}"' if " " in name else name
    return f"gtkwave {quoted_for_windows if os.name == 'nt' else shlex.quote(name)}"


def recorded(vcd: Path, window: range, cycles: int) -> str:
    """What a run's waveform holds, and how to see it."""
    shown = range(cycles)[window.start : window.stop]
    if not shown:
        return f"The run ended before cycle {window.start:,}, so {vcd} has only its final state"
    how = f": {viewer_command(vcd)}" if vcd.is_file() else ""
    return f"Waveform of cycles {shown[0]:,} to {shown[-1]:,}{how}"


def mismatched(mismatch: Mismatch, program: Program, waveform: Path | None) -> str:
    """The message for a failed check."""
    lines = [
        f"Mismatch in cycle {mismatch.cycle} {_at(program, mismatch.pc)}",
        f"The hardware and the reference model disagree on {mismatch.subject}:",
        f"  expected  {mismatch.expected}",
        f"  actual    {mismatch.actual}",
    ]
    if waveform:
        lines.append(f"To see it, look at {10 * mismatch.cycle} ns in: {viewer_command(waveform)}")
    return "\n".join(lines)
