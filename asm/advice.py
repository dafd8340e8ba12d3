"""Words for what is wrong with a line and what to do about it. Imported only on an error."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import islice

from . import isa
from .assembler import ALIASES, DIRECTIVES
from .encoding import Field, Layout, mnemonic_of, spellings
from .errors import Mistake, quoted
from .syntax import REGISTER_NUMBERS, Operands, is_name

_REGISTERS = f"The registers are r0 to r{isa.REGISTERS - 1}."
_COMPARE = "Subtract with `not`, `inc` and `add`, then use `beq` or `bgt`, which compare with 0."

#: Instructions and directives of other machines, and how SM213 does without them.
_INSTEAD = {
    "sub": "Negate with `not` and `inc`, then `add`.",
    "neg": "Negate with `not`, then `inc`.",
    "mul": "Multiply with `shl` and `add`.",
    "div": "`shr` divides by a power of two; otherwise subtract in a loop.",
    "or": "a | b is ~(~a & ~b): use `not` and `and`.",
    "xor": "a ^ b is ~(a & b) & ~(~a & ~b): use `not` and `and`.",
    "call": "Call with `gpc $6, r6`, then `j function`.",
    "ret": "Return with `j (r6)`.",
    "push": "Push with `deca r5`, then `st r0, (r5)`.",
    "pop": "Pop with `ld (r5), r0`, then `inca r5`.",
    "jmp": "Jump with `j` or `br`.",
    "load": "Load with `ld`.",
    "store": "Store with `st`.",
    "bne": "Use `beq` to skip over a `br`.",
    **dict.fromkeys(("cmp", "blt", "ble", "bge"), _COMPARE),
    **dict.fromkeys((".word", ".int"), "A 32-bit word is `.long value`."),
    ".org": "Set the address with `.pos address`.",
    ".string": 'Text that ends in a zero byte is `.asciz "text"`.',
    **dict.fromkeys((".text", ".global", ".globl", ".section"), "It is not needed: remove it."),
}


def _closest(word: str, known: Iterable[str]) -> str:
    """A suggestion, or nothing. The search is bounded, so huge files fail quickly too."""
    word = word[:64].lower()
    near = (name for name in islice(known, 20_000) if abs(len(name) - len(word)) <= 2)
    spelled = {name.lower(): name for name in islice(near, 500)}
    matches = difflib.get_close_matches(word, spelled, 1)
    return f"Did you mean {quoted(spelled[matches[0]])}?" if matches else ""


def unknown_name(name: str, known: Collection[str], complete: bool) -> Mistake:
    if name in REGISTER_NUMBERS:
        return Mistake(
            f"expected a number or a label, not the register {name}",
            f"`mov` copies a register, and `({name})` is the address that it holds.",
        )
    if not complete:
        return Mistake(
            f"{quoted(name)} has no value yet, and the addresses of later lines depend on it",
            "Use a number, or a name that is defined further up.",
        )
    if re.fullmatch(r"[0-9a-fA-F]+|x[0-9a-fA-F]+", name) and not name.isalpha():
        otherwise = "A hexadecimal number starts with 0x."
    else:
        otherwise = f"Define it with {quoted(name + ':')} before an instruction or a word."
    return Mistake(f"no such label: {quoted(name)}", _closest(name, known) or otherwise)


def bad_instruction(statement: str, mnemonic: str, operands: Operands) -> Mistake:
    rows = spellings(mnemonic)
    if rows:
        usages = dict.fromkeys(layout.usage for layout, _ in rows.values())
        mistake = _bad_shape(mnemonic, operands, list(rows), usages)
        if operands.shape.startswith("$") and not any("$" in shape for shape in rows):
            mistake.message = f"`{mnemonic}` does not take an immediate"
            if mnemonic not in ("j", "br"):
                mistake.hint += " Put a constant in a register first, with `ld $v, rd`."
        return mistake
    if not is_name(mnemonic):
        strange = next(n for n, c in enumerate(statement + "?") if not is_name("_" + c))
        if statement[0].isdigit():
            return Mistake("expected an instruction, not a number", "Data is `.long value`.")
        return _unexpected(statement[strange], "Expected an instruction.", strange)
    mnemonics = dict.fromkeys(map(mnemonic_of, isa.FORMS))
    following = operands.values[0].lower() if operands.values else ""
    if f".{mnemonic}" in DIRECTIVES:
        hint = f"The directive starts with a dot: `.{mnemonic}`."
    elif mnemonic in _INSTEAD:
        hint = _INSTEAD[mnemonic]
    elif following in mnemonics or operands.shape.startswith("."):
        hint = "If it is a label, put a colon after it."
    elif operands.shape.startswith("_:"):
        hint = "A label is one word: join its parts with _."
    else:
        hint = _closest(mnemonic, mnemonics) or (
            f"The instructions are {', '.join(mnemonics)}."
            if operands.shape
            else "If it is a label, put a colon after it."
        )
    return Mistake(f"no such instruction: {quoted(statement[: operands.start])}", hint)


def bad_directive(name: str, operands: Operands, shapes: list[str]) -> Mistake:
    if not shapes:
        hint = _INSTEAD.get(name) or _closest(name, DIRECTIVES)
        return Mistake(
            f"no such directive: {quoted(name)}",
            hint or f"The directives are {', '.join(DIRECTIVES)}.",
        )
    mistake = _bad_shape(name, operands, shapes, DIRECTIVES[ALIASES.get(name, name)])
    if operands.shape.startswith("_,_,") and ALIASES.get(name, name) == ".long":
        mistake.hint += " For a list of values, write a line for each."
    return mistake


def _bad_shape(name: str, operands: Operands, shapes: list[str], usages: Iterable[str]) -> Mistake:
    hint = f"Write {' or '.join(f'`{usage}`' for usage in usages)}."
    shape = operands.shape
    if comment := re.search(";|//", shape):  # its words are not operands
        return _unexpected(comment[0][0], hint, operands.column_in_shape(comment.start()))
    if "$" + shape in shapes:
        value = operands.values[0]
        if value not in REGISTER_NUMBERS:
            hint = f"Write {quoted('$' + value)}."
            if name == "ld":
                hint += " To read the word at that address, follow with `ld (rs), rd`."
            return Mistake("an immediate needs a $ before it", hint, operands.column(0))
        if name in ("shl", "shr"):
            hint += " To shift by a register's value, shift by 1 in a loop."
            return Mistake("a shift's amount is a constant", hint, operands.column(0))
        if name == "ld":
            hint = f"`mov` copies a register, and `ld ({value}), rd` reads memory."
            return Mistake("`ld` does not load from a register", hint, operands.column(0))
    # Point at the first character that no way of writing this instruction has.
    agreed = ((n, s) for s in shapes for n in range(len(s) + 1) if shape.startswith(s[:n]))
    position, nearest = max(agreed)
    column = operands.column_in_shape(position)
    found, wanted = shape[position : position + 1], nearest[position : position + 1]
    if found not in "_,()$*":
        return _unexpected(found, hint, column)
    if not wanted:
        message = f"too many operands for `{name}`"
    elif wanted == "(" and not found and shape.endswith("_"):
        message = "expected an address: a register in parentheses"
        column = operands.column(len(operands.values) - 1)
    elif not found and wanted != ")":
        message = f"an operand of `{name}` is missing"
    elif wanted == "," and found in "_($":
        message = "expected a comma"
    elif wanted == ")":
        message = "expected `)`"
    elif wanted == ",":
        message = "expected a comma and another value"
    else:
        message = f"`{name}` does not take these operands"
    return Mistake(message, hint, column)


def _unexpected(character: str, hint: str, column: int) -> Mistake:
    if character in ";/":
        hint = "A comment starts with #."
    elif character in "“”‘’":
        hint = "Use straight quotes: ' or \"."
    elif character in "[]":
        hint = "An address goes in parentheses: `4(r0)` or `(r0, r1, 4)`."
    elif character == "%":
        hint = "A register is written without %."
    elif character == "\ufffd":
        return Mistake("this character was not saved as UTF-8", "Delete or retype it.", column)
    if character.isascii() and character.isprintable():
        return Mistake(f"unexpected `{character}`", hint, column)
    name = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".strip()
    return Mistake(
        f"unexpected character {name}",
        hint if character in "“”‘’" else "Delete or retype it.",
        column,
    )


def carried_label(name: str) -> str:
    return (
        f"No instruction follows {quoted(name + ':')} before the next `.pos`, so it names what "
        "comes after that. Is a `halt` missing?"
    )


def bad_value(layout: Layout, field: Field, text: str, value: int) -> Mistake:
    """Why `field` cannot hold `value`, which was written as `text`."""
    if field.kind == "register":
        return Mistake(f"{quoted(text)} is not a register", _REGISTERS)
    if field.kind == "scale":
        hint = "For other sizes, shift the index with `shl` and add it to the base."
        return Mistake(f"the scale is always {field.low}, not {value}", hint)
    if field.kind == "shift":
        hint = "`shl` shifts left and `shr` right; split a longer shift in two."
        return Mistake(f"the shift amount {value} is outside {field.low} to {field.high}", hint)
    if field.kind == "branch":
        if value % field.scale:
            hint = "Instructions are at even addresses."
            return Mistake(f"the target {quoted(text)} is an odd address", hint)
        hint = "`j` reaches any address"
        hint += "." if layout.mnemonic == "br" else ": branch to a `j` nearby."
        return Mistake(
            f"the target {quoted(text)} is out of reach: it is {value} bytes from the next "
            f"instruction, and a branch reaches {field.low} to {field.high}",
            hint,
        )
    if field.kind == "offset":
        hint = "Add it to the register first."
        if value < 0:
            return Mistake(f"the offset {value} is negative, and offsets are unsigned", hint)
        if value > field.high:
            return Mistake(f"the offset {value} is above {field.high}", hint)
        below = value - value % field.scale
        return Mistake(
            f"the offset {value} is not a multiple of {field.scale}",
            f"It counts bytes, in steps of {field.scale}: the nearest below is {below}.",
        )
    return Mistake(
        f"{quoted(text)} does not fit in {field.mask.bit_length()} bits"
        if value >= 0 or field.low
        else f"{quoted(text)} is negative",
        f"Values go from {field.low} to {field.high:#x}.",
    )
