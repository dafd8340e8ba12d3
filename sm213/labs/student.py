"""Reads a student's file, and makes sure that each block in it is hardware with the right ports."""

import ast
import inspect
import io
import linecache
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from amaranth import Fragment, Shape, Value
from amaranth.back import rtlil
from amaranth.hdl import Instance
from amaranth.lib import wiring

from sm213.asm import InputError, read_text

from .catalogue import LABS, Lab, ports_of
from .mistakes import Place, blamed_on, mistake, short, time_limit
from .skeleton import port_lines

_MOST_BYTES = 1 << 20
#: Amaranth numbers the bits of an operation's result with 16 bits.
_WIDEST = 1 << 16
#: The methods of a `Module` that act only after `with`.
_BLOCK_OPENERS = ("If", "Elif", "Else", "Switch", "Case", "Default", "FSM", "State")


class StudentBlock(NamedTuple):
    """A student's class, which has been built once without an error."""

    lab: Lab
    component: type[wiring.Component]
    home: Place  #: its `class` line
    clocked_at: Place | None  #: a line that uses `m.d.sync`

    @property
    def file(self) -> Path:
        return Path(self.home[0])

    def __str__(self) -> str:
        return f"{self.component.__name__} from {short(self.file)}"

    def make(self) -> wiring.Component:
        """A new one. What it prints was shown when it was first built, and is not repeated."""
        with blamed_on(self.home, io.StringIO()):
            block = self.component()
        elaborate = block.elaborate

        def quietly(platform: object) -> Fragment:
            with blamed_on(self.home, io.StringIO()):
                return Fragment.get(elaborate(platform), platform)

        block.elaborate = quietly
        return block


def read_blocks(files: Iterable[str | Path]) -> list[StudentBlock]:
    """The blocks that these files define. Raises InputError for any mistake in them."""
    blocks: dict[str, StudentBlock] = {}
    for file in dict.fromkeys(map(Path, files)):
        for block in _blocks_in(file):
            if other := blocks.get(block.lab.name):
                raise mistake(block.home, f"the core has room for one, and already has {other}")
            blocks[block.lab.name] = block
    return [blocks[name] for name in LABS if name in blocks]


def _blocks_in(path: Path) -> list[StudentBlock]:
    if path.suffix.lower() != ".py":
        raise InputError(f"{path}: error: a block is a Python file, whose name ends in .py")
    text, file = read_text(path, _MOST_BYTES), str(path.absolute())
    linecache.cache[file] = (len(text), None, io.StringIO(text, newline=None).readlines(), file)
    module = sys.modules[f"student:{file}"] = ModuleType(f"student:{file}")
    module.__file__ = file
    module.__spec__ = ModuleSpec("sm213.hdl.student", None)  # for `from .x` in a copy of our block
    if (folder := str(Path(file).parent)) not in sys.path:
        sys.path.append(folder)  # last, so that a file of theirs never hides a library
    with blamed_on((file, 0)), time_limit():
        tree = ast.parse(text, file)
        _refuse_lost_lines(tree, file)
        tree.body = list(map(_imported_if_ours, tree.body))
        exec(compile(tree, file, "exec", dont_inherit=True), vars(module))

    classes = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}
    labs = [lab for lab in LABS.values() if lab.block.__name__ in classes.keys() & vars(module)]
    if not labs:
        wanted = ", ".join(lab.block.__name__ for lab in LABS.values())
        found = f"This file has {', '.join(classes)}. " if classes else ""
        advice = f"{found}`sm213 lab start BLOCK` writes a file to start from."
        raise mistake((file, 0), f"there is no class with a block's name: {wanted}", advice)
    return [_checked(lab, module, classes[lab.block.__name__]) for lab in labs]


def _refuse_lost_lines(tree: ast.Module, file: str) -> None:
    """Amaranth says nothing of a statement that is made and then dropped."""
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(attr="eq"))):
                advice = "Put `m.d.comb += ` or `m.d.sync += ` before it."
            case ast.Expr(ast.Call(ast.Attribute(attr=name))) if name in _BLOCK_OPENERS:
                advice = f"Write `with m.{name}(...):`, and indent the lines that belong to it."
            case _:
                continue
        raise mistake((file, node.lineno), "this line has no effect", advice)


def _imported_if_ours(node: ast.stmt) -> ast.stmt:
    """A copy of our file defines its ports' types anew, but the core knows only the originals."""
    if isinstance(node, ast.ClassDef):
        for lab in LABS.values():
            for ours in (port.shape for port in ports_of(lab).values()):
                if getattr(ours, "__name__", None) == node.name and ast.dump(node) == ast.dump(
                    ast.parse(inspect.getsource(ours)).body[0]
                ):
                    found = ast.ImportFrom(ours.__module__, [ast.alias(node.name)], 0)
                    return ast.fix_missing_locations(ast.copy_location(found, node))
    return node


def _checked(lab: Lab, module: ModuleType, definition: ast.ClassDef) -> StudentBlock:
    file, component = str(module.__file__), getattr(module, definition.name)
    home = file, definition.lineno
    lines = {  # of its ports and methods
        node.name if isinstance(node, ast.FunctionDef) else ast.unparse(node.target): node.lineno
        for node in definition.body
        if isinstance(node, ast.FunctionDef | ast.AnnAssign)
    }

    def place(name: str) -> Place:
        return file, lines.get(name, home[1])

    if not (isinstance(component, type) and issubclass(component, wiring.Component)):
        raise mistake(home, f"a block starts with `class {definition.name}(wiring.Component):`")
    if not hasattr(component, "elaborate"):
        raise mistake(home, "the class needs `def elaborate(self, platform):`, indented within it")
    with blamed_on(place("__init__")), time_limit():
        block = component()
        if not hasattr(block, "signature"):
            raise mistake(place("__init__"), "`__init__` must call `super().__init__()`")
    for name, problem in _wrong_ports(lab, block):
        raise mistake(place(name), problem)

    def watchfully(platform: object) -> Any:
        ports = {name: getattr(block, name) for name in block.signature.members}
        made = component.elaborate(block, platform)
        if made is None:
            raise mistake(place("elaborate"), "`elaborate` must end with `return m`")
        for name, port in ports.items():
            if getattr(block, name) is not port:
                advice = f"Drive it with `m.d.comb += self.{name}.eq(...)`."
                at = file, _line_that_assigns(definition, name) or place("elaborate")[1]
                raise mistake(at, f"`self.{name} = ...` replaces the port itself", advice)
        return made

    block.elaborate = watchfully
    with blamed_on(place("elaborate")), time_limit():
        statements = list(_statements(Fragment.get(block, None), home))
    for domain, statement in statements:
        if domain not in ("comb", "sync"):
            message = f"there is no `m.d.{domain}`: the domains are `comb` and `sync`"
            raise mistake(statement.src_loc, message)
        for value in _values(statement):
            if len(value) > _WIDEST:
                advice = "`a << b` is wide enough for any b, so slice the amount: `a << b[:5]`."
                raise mistake(value.src_loc, f"this value is {len(value):,} bits wide", advice)

    clocked = [statement.src_loc for domain, statement in statements if domain == "sync"]
    student = StudentBlock(lab, component, home, clocked[0] if clocked else None)
    with blamed_on(home):  # finds loops, and signals with two drivers
        rtlil.convert(student.make())
    return student


def _wrong_ports(lab: Lab, block: wiring.Component) -> Iterator[tuple[str, str]]:
    """Each port that is not as in our block, and what to do about it."""
    ours, theirs = ports_of(lab), block.signature.members
    declared = (line.partition("#")[0].strip() for line in port_lines(lab))
    declarations = {line.partition(":")[0]: line for line in declared}
    missing = [f"`{declarations[name]}`" for name in ours if name not in theirs]
    for name, port in theirs.items():
        if name not in ours:
            advice = f"it needs {' and '.join(missing)}" if missing else "make it a plain `Signal`"
            yield name, f"the core has no wire for a port `{name}`; {advice}"
        elif not (
            port.is_port
            and (port.flow, port.dimensions) == (ours[name].flow, ())
            and _shape(port.shape) == _shape(ours[name].shape)
        ):
            yield name, f"this port must be `{declarations[name]}`{_own_type(port, ours[name])}"
    if missing:
        yield "", f"a port is missing: {' and '.join(missing)}"


def _own_type(theirs: wiring.Member, ours: wiring.Member) -> str:
    """Advice, if the port reads right but its type is a copy of ours."""
    copy = theirs.is_port and isinstance(theirs.shape, type) and theirs.shape is not ours.shape
    if not copy or (name := theirs.shape.__name__) != getattr(ours.shape, "__name__", None):
        return ""
    return f"; replace your `class {name}` by `from {ours.shape.__module__} import {name}`"


def _shape(shape: Any) -> Any:
    """32 and `unsigned(32)` are the same."""
    return Shape.cast(shape) if isinstance(shape, int | range) else shape


def _line_that_assigns(definition: ast.ClassDef, name: str) -> int:
    for node in ast.walk(definition):
        match node:
            case ast.Attribute(attr=attribute, ctx=ast.Store()) if attribute == name:
                return node.lineno
    return 0


def _statements(fragment: Fragment, home: Place) -> Iterator[tuple[str, Any]]:
    """Each assignment of a block and of the blocks in it, with its domain."""

    def innermost(statements: Iterable[Any]) -> Iterator[Any]:
        for statement in statements:
            for _, body, _ in getattr(statement, "cases", ()):
                yield from innermost(body)
            if not hasattr(statement, "cases"):
                yield statement

    if isinstance(fragment, Instance):
        raise mistake(fragment.src_loc or home, "an `Instance` is a black box, and cannot be run")
    for domain, statements in fragment.statements.items():
        yield from ((domain, statement) for statement in innermost(statements))
    for inner, _, _ in fragment.subfragments:
        yield from _statements(inner, home)


def _values(statement: Any) -> Iterator[Value]:
    """The operations on an assignment's right-hand side, each after its operands."""
    seen: dict[int, Value] = {}
    waiting = [statement.rhs] if hasattr(statement, "rhs") else []
    while waiting:
        value = waiting.pop()
        if isinstance(value, Value) and id(value) not in seen:
            seen[id(value)] = value
            waiting += [*getattr(value, "operands", ()), *getattr(value, "parts", ())]
            waiting += [getattr(value, "value", None)]
            waiting += [choice for _, choice in getattr(value, "cases", ())]
    return reversed(seen.values())
