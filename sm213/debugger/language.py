"""The command language: its grammar, its help, and the values that it can name.

It is that of the Simple Machine simulator of UBC's CPSC 213, with additions.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sm213.asm import InputError
from sm213.asm.errors import printable, quoted, split_lines
from sm213.asm.isa import WORD_MASK
from sm213.asm.syntax import without_comment

from .session import Session

MAX_LINE = 4096

_REGISTER = r"%?r[0-7]\b"
_TERM = r"(?:\* ?)?(?:%r[0-7]|%pc|0[xX][0-9a-fA-F]{1,16}|[0-9]{1,19}|[A-Za-z_]\w*)\b"
_SUM = rf"(?:- ?)?{_TERM}(?: ?[-+] ?{_TERM})*"
#: What the capitals in a usage stand for. Each becomes a keyword argument of the command's method.
_PARTS = {
    "ADDRESS": rf"(?P<address>{_SUM})",
    "VALUE": rf"(?P<value>{_SUM})",
    "rN": rf"(?P<register>{_REGISTER})",
    "COUNT": rf"(?P<count>{_SUM})",
    "N": r"(?P<count>[0-9]{1,18}|[0-9]{1,3}(?:,[0-9]{3}){1,5})",  # as counts of cycles are shown
    "FILE": r"(?P<file>.+)",
    "TEXT": r"(?P<text>.+)",
    "BYTES": r"(?P<data>.*)",
    "NAMES": r"(?P<names>.+)",
    "EXPRESSION": r"(?P<expression>.+)",
    "LINE": r"(?:(?P<file>[^:]+):)?(?P<line>[0-9]{1,9})",
    "FUNCTION": r"(?P<function>[A-Za-z_]\w*)",
    "[/x]": r"(?P<raw>/x)?",
    "[no]": r"(?P<remove>no)?",
    "break|trace": r"(?P<listed>b|break|t|trace)",
    "x|r|w|a": r"(?P<how>[xrwa])",
    "mem|ins|dat": r"(?P<part>mem|ins|dat)",
    "step|cycle|line": r"(?P<unit>s|step|cycle|line)",
}
_SHORT = {
    **{word: word[0] for word in ("load", "run", "step", "where", "goto", "examine", "info")},
    **{word: word[0] for word in ("assert", "cycle", "next", "print", "quit", "help")},
    "backtrace": "bt",
}
#: What those who know gdb will type, and its name here.
_ELSEWHERE = {
    "continue": "run",
    "stepi": "step",
    "si": "step",
    "watch": "break w ADDRESS",
    "delete": "clear break",
    "x": "examine ADDRESS",
    "list": "info ins",
    "exit": "quit",
    "set": "rN = VALUE` or `m ADDRESS = VALUE",
}


class Rule(NamedTuple):
    """One form of a command."""

    action: str  #: it is carried out by `Commands.do_<action>`
    usage: str
    summary: str


RULES = (
    Rule("load", "load FILE", "load a program; registers and other memory keep their values"),
    Rule("restart", "restart", "start the program afresh"),
    Rule("run", "run", "run to a breakpoint, a halt or a fault"),
    Rule("step", "step [N]", "run one instruction, or N"),
    Rule("cycle", "cycle [N]", "run one clock cycle, or N, and show the signals"),
    Rule("back", "back [step|cycle|line] [N]", "the same backwards"),
    Rule("back_run", "back run", "run backwards to a breakpoint or the start"),
    Rule("goto_cycle", "goto cycle N", "go to any cycle of the run so far"),
    Rule("goto", "goto ADDRESS", "set the pc"),
    Rule("where", "where", "show the next instruction"),
    Rule("examine_registers", "examine[/x] rN [: COUNT]", "show registers"),
    Rule("examine", "examine[/x] ADDRESS [: COUNT]", "show COUNT bytes of memory; /x in hex"),
    Rule("info_memory", "info[/x] mem|ins|dat", "show the program, its instructions or its data"),
    Rule("info_registers", "info reg", "show the registers"),
    Rule("info_cpu", "info cpu", "show the pc, the counts and the main signals"),
    Rule("info_points", "info break|trace", "list the breakpoints or the traces"),
    Rule("signals", "signals [NAMES]", "show signals: alu.result, alu, *write* or * for all"),
    Rule("set_register", "rN = VALUE", "set a register"),
    Rule("set_word", "m ADDRESS = VALUE", "set a word of memory"),
    Rule("input", 'input "BYTES"', r"give the program input; \n and \x41 work"),
    Rule("assert_output", 'assert output == "BYTES" ["TEXT"]', "check all the output so far"),
    Rule("assert_register", 'assert rN == VALUE ["TEXT"]', "check a register"),
    Rule("assert_word", 'assert ADDRESS == VALUE ["TEXT"]', "check a word of memory"),
    Rule("group", 'assert "TEXT"', "name the assertions that follow"),
    Rule("watch_register", "[no]break|trace x|r|w|a rN", "stop or report at a use of a register"),
    Rule("watch", "[no]break|trace x|r|w|a ADDRESS", "x: execute, r: read, w: write, a: r or w"),
    Rule("trace_program", "[no]trace prog", "show each instruction as it runs"),
    Rule("clear", "clear break|trace", "remove every breakpoint or trace"),
    Rule("break_line", "[no]break|trace LINE", "stop or report at a line of the source"),
    Rule("break_function", "[no]break|trace FUNCTION", "the same at a C function or a label"),
    Rule("line", "line [N]", "run to the next line, into calls"),
    Rule("next", "next [N]", "the same, but over calls"),
    Rule("finish", "finish", "run until this C function returns"),
    Rule("print", "print EXPRESSION", "show a C variable, such as n, a[2], *p or p->next"),
    Rule("info_locals", "info locals", "show this C function's variables"),
    Rule("backtrace", "backtrace", "show the C call stack"),
    Rule("help", "help", "show this list"),
    Rule("quit", "quit", "leave"),
)


def _pattern(usage: str) -> str:
    """A usage as a regular expression, for a line whose blanks outside quotes are single."""
    parts = "|".join(map(re.escape, sorted(_PARTS, key=len, reverse=True)))

    def translate(match: re.Match[str]) -> str:
        token = match[0]
        if token in _SHORT:
            return f"(?:{token}|{_SHORT[token]})"
        blank = r"(?: |(?<!\w)|(?!\w))"  # needed only between two words
        return _PARTS.get(token) or {" ": blank, " [": f"(?:{blank}", "]": ")?"}.get(token, token)

    pattern = re.sub(rf"{parts}|[a-z]+| \[| |\]", translate, usage)
    return pattern.replace('"(?P<data>.*)"', r'(?P<data>"(?:[^"\\]|\\.)*")')


_PATTERNS = [(rule, _pattern(rule.usage)) for rule in RULES]


class Command(NamedTuple):
    """A line that has been understood. Its labels are looked up when it is carried out."""

    action: str
    arguments: dict[str, str]
    source: str
    line: int = 0


def parse(source: str, line: int = 0) -> Command | None:
    """The command on a line, or None if it has only blanks and a comment."""
    if len(source) > MAX_LINE:
        raise InputError(f"the line is longer than the limit of {MAX_LINE:,} characters")
    text = source if '"' in source else re.sub("[“”]", '"', source)  # as copied from a handout
    code, quote, rest = without_comment(text).strip().partition('"')
    if re.match(r"(l|load)\s", code):  # blanks may be part of a file's name
        text = re.sub(r"\s+", " ", code, count=1) + quote + rest
    else:
        text = re.sub("[\u2013\u2212]", "-", re.sub(r"\s+", " ", code))
        text += quote + re.sub(r'"\s+"(?=[^"]+"$)', '" "', rest)
    if not text:
        return None
    for rule, pattern in _PATTERNS:
        if match := re.fullmatch(pattern, text, re.ASCII):
            arguments = {name: part for name, part in match.groupdict().items() if part}
            if "count" in arguments:
                arguments["count"] = arguments["count"].replace(",", "")
            return Command(rule.action, arguments, source.strip(), line)
    raise InputError(_why_not(text))


def _why_not(text: str) -> str:
    word = re.split(r"[ /]", text)[0]
    if word == "test" or re.fullmatch(rf"i {_SUM} ?(=.*|\+.*|-)", text):
        return (
            "`test` and the commands that rewrite instructions are not supported; "
            "use `sm213 run --check`, or edit the file and `load` it"
        )
    if word.lower() in _ELSEWHERE:
        return f"`{word}` is not a command; write `{_ELSEWHERE[word.lower()]}`"
    if re.match(r"%?r\d+ ?=", text) and not re.match(_REGISTER, text):
        return "the registers are r0 to r7"
    if re.fullmatch(_REGISTER, text):
        return f"to see a register, write `examine {text}`"
    if re.fullmatch(rf"{_TERM} ?= ?{_SUM}", text):
        return f"to set a word of memory, write `m {text}`"
    long = {short: word for word, short in _SHORT.items()} | {"b": "break", "t": "trace"}
    name = word.lower().removeprefix("no")
    usages = [
        rule.usage
        for rule in RULES
        if long.get(name, name) in re.findall(r"\w+", rule.usage.partition(" ")[0])
    ]
    if not usages:
        return f"{quoted(printable(text))} is not a command; `help` lists them"
    return f"cannot read {quoted(printable(text))}; write " + " or ".join(f"`{u}`" for u in usages)


def parse_script(text: str, name: str) -> list[Command]:
    """A whole script's commands. It raises InputError with the lines that are not understood."""
    commands, errors = [], []
    for number, source in enumerate(split_lines(name, text), 1):
        try:
            if command := parse(source, number):
                commands.append(command)
        except InputError as error:
            errors.append(f"{name}:{number}: error: {error}")
            if len(errors) == 20:
                break
    if errors:
        raise InputError("\n".join(errors))
    return commands


def is_value(text: str) -> bool:
    return bool(re.fullmatch(_SUM, text, re.ASCII))


def evaluate(text: str, session: Session) -> int:
    """The 32-bit value of an ADDRESS or a VALUE."""
    total = 0
    for sign, star, term in re.findall(r"([-+]?)(\*?)([%\w]+)", text.replace(" ", "")):
        if re.fullmatch(_REGISTER, term):
            value = session.machine.registers[int(term[-1])]
        elif term == "%pc":
            value = session.machine.pc
        elif term[0].isdigit():
            value = int(term, 16 if term[1:2] in ("x", "X") else 10)
        else:
            value = session.address(term)
        value = session.word(value) if star else value
        total += -value if sign == "-" else value
    return total & WORD_MASK


def help_lines() -> Iterator[str]:
    for rule in RULES:
        yield f"  {rule.usage:<35}{rule.summary}"
    yield "ADDRESS and VALUE are sums of numbers, labels, registers and *label (the word there)."
    yield f"Short forms: {', '.join([*_SHORT.values(), 'b', 't'])}. r1 and %r1 are the same."
