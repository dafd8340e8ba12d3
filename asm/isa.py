"""The SM213 instruction table: the one place that says how instructions are encoded.

The assembler, the disassembler, the hardware's decoder, the reference model and the ISA page
all read it. SM213 is the teaching instruction set of CPSC 213 at the University of British
Columbia.
"""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

REGISTERS = 8
MEMORY_BYTES = 1 << 20
WORD_MASK = 0xFFFF_FFFF
#: The course's convention for calls. The hardware treats all registers alike.
STACK_POINTER, RETURN_ADDRESS = 5, 6


class Stop(IntEnum):
    """Why an instruction hands control back to whoever runs the machine."""

    NONE = 0
    HALT = 1
    ILLEGAL_INSTRUCTION = 2
    BAD_ADDRESS = 3  #: a data word is misaligned or outside memory
    BAD_FETCH = 4  #: the instruction is at an odd address or reaches outside memory
    SYS_READ = 5
    SYS_WRITE = 6
    SYS_EXEC = 7


FAULTS = (Stop.ILLEGAL_INSTRUCTION, Stop.BAD_ADDRESS, Stop.BAD_FETCH)
#: `sys $n` stops with `SYSTEM_CALLS[n]`; a larger n is illegal.
SYSTEM_CALLS = (Stop.SYS_READ, Stop.SYS_WRITE, Stop.SYS_EXEC)

#: The letters of an encoding that stand for register numbers.
REGISTER_LETTERS = "rsid"


class Form(NamedTuple):
    """One row of the table.

    `encoding` has a character for each hex digit: a capital or a digit is fixed, `-` is ignored,
    and a small letter is an operand. `syntax` names the same operands in braces, and also:

    - `{o}`, an offset in bytes, stored as p = o / `scale`;
    - `{a}` in a branch, its target, stored as the signed p = (a - pc) / `scale`;
    - `{n}` in a shift, stored as the signed n * `scale`, so a right shift is negative.
    """

    name: str
    encoding: str
    syntax: str
    effect: str
    scale: int = 1

    @property
    def size(self) -> int:
        """The instruction's length in bytes."""
        return len(self.encoding) // 2

    @property
    def pattern(self) -> str:
        """The first 16 bits as `0`, `1` and `-` (anything), the way Amaranth matches them."""
        digits = self.encoding[:4]
        return "".join("----" if c == "-" or c.islower() else f"{int(c, 16):04b}" for c in digits)

    @property
    def falls_through(self) -> bool:
        """Can the next instruction in memory be the next to run?"""
        return self.effect != "stop" and (not self.effect.startswith("pc") or " if " in self.effect)

    @property
    def register_digits(self) -> tuple[int, ...]:
        """Which of op0, op1 and op2 (0, 1, 2) hold a register number."""
        return tuple(n for n, c in enumerate(self.encoding[1:4]) if c in REGISTER_LETTERS)

    @property
    def written_digits(self) -> tuple[int, ...]:
        """Those of `register_digits` whose register the effect gives a new value."""
        target = self.effect.partition(" ←")[0]
        return tuple(n for n in self.register_digits if target == f"r[{self.encoding[n + 1]}]")

    @property
    def read_digits(self) -> tuple[int, ...]:
        """Those of `register_digits` that the effect takes a value from, in the effect's order."""
        used = self.effect.partition("←")[2] if self.written_digits else self.effect
        found = sorted((used.find(f"r[{self.encoding[n + 1]}]"), n) for n in self.register_digits)
        return tuple(n for position, n in found if position >= 0)


# In `effect`, pc is the address of the next instruction. The first row that matches wins.
FORMS = (
    Form("ld_immediate", "0d--vvvvvvvv", "ld ${v}, r{d}", "r[d] ← v"),
    Form("ld_offset", "1psd", "ld {o}(r{s}), r{d}", "r[d] ← m[r[s] + o]", scale=4),
    Form("ld_indexed", "2sid", "ld (r{s}, r{i}, 4), r{d}", "r[d] ← m[r[s] + 4·r[i]]"),
    Form("st_offset", "3spd", "st r{s}, {o}(r{d})", "m[r[d] + o] ← r[s]", scale=4),
    Form("st_indexed", "4sdi", "st r{s}, (r{d}, r{i}, 4)", "m[r[d] + 4·r[i]] ← r[s]"),
    Form("mov", "60sd", "mov r{s}, r{d}", "r[d] ← r[s]"),
    Form("add", "61sd", "add r{s}, r{d}", "r[d] ← r[d] + r[s]"),
    Form("and", "62sd", "and r{s}, r{d}", "r[d] ← r[d] & r[s]"),
    Form("inc", "63-d", "inc r{d}", "r[d] ← r[d] + 1"),
    Form("inca", "64-d", "inca r{d}", "r[d] ← r[d] + 4"),
    Form("dec", "65-d", "dec r{d}", "r[d] ← r[d] − 1"),
    Form("deca", "66-d", "deca r{d}", "r[d] ← r[d] − 4"),
    Form("not", "67-d", "not r{d}", "r[d] ← ~r[d]"),
    Form("gpc", "6Fpd", "gpc ${o}, r{d}", "r[d] ← pc + o", scale=2),
    Form("shl", "7dnn", "shl ${n}, r{d}", "r[d] ← r[d] << n"),
    Form("shr", "7dnn", "shr ${n}, r{d}", "r[d] ← r[d] >> n", scale=-1),
    Form("br", "8-pp", "br {a}", "pc ← a", scale=2),
    Form("beq", "9rpp", "beq r{r}, {a}", "pc ← a if r[r] = 0", scale=2),
    Form("bgt", "Arpp", "bgt r{r}, {a}", "pc ← a if r[r] > 0", scale=2),
    Form("j", "B---aaaaaaaa", "j {a}", "pc ← a"),
    Form("j_offset", "Cdpp", "j {o}(r{d})", "pc ← r[d] + o", scale=2),
    Form("j_table", "Ddpp", "j *{o}(r{d})", "pc ← m[r[d] + o]", scale=4),
    Form("j_indexed", "Edi-", "j *(r{d}, r{i}, 4)", "pc ← m[r[d] + 4·r[i]]"),
    Form("halt", "F0--", "halt", "stop"),
    Form("sys", "F1nn", "sys ${n}", "system call n"),
    Form("nop", "FF--", "nop", "nothing"),
)
FORM = {form.name: form for form in FORMS}

#: What the machine runs as `nop`: not only FF, but all that `halt` and `sys` leave of opcode F.
NOP_PATTERN = FORM["nop"].pattern[:4] + "-" * 12
#: The opcodes of the instructions that are 6 bytes long.
LONG_OPCODES = tuple(int(form.encoding[0], 16) for form in FORMS if form.size == 6)


def size_of(head: int) -> int:
    """The length in bytes of the instruction, legal or not, whose first 16 bits are `head`."""
    return 6 if head >> 12 in LONG_OPCODES else 2


@cache
def _forms_starting(byte: int) -> tuple[Form, ...]:
    def matches(pattern: str) -> bool:
        return all(want in ("-", bit) for want, bit in zip(pattern, f"{byte:08b}", strict=False))

    found = tuple(form for form in FORMS if matches(form.pattern))
    return found or ((FORM["nop"],) if matches(NOP_PATTERN) else ())


def form_of(head: int) -> Form | None:
    """The form of the instruction whose first 16 bits are `head`, or None if it is illegal."""
    for form in _forms_starting(head >> 8):
        if any(head >> (8 - 4 * digit) & 0xF >= REGISTERS for digit in form.register_digits):
            return None
        if form.name == "shl" and head & 0x80:
            continue
        return None if form.name == "sys" and head & 0xFF >= len(SYSTEM_CALLS) else form
    return None
