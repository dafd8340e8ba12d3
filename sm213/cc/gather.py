"""Finds what each name stands for, and brings in the parts of the runtime that are used."""

from functools import cache
from pathlib import Path

from sm213.asm import InputError

from . import library
from .assembly import Assembly
from .back_end import Code, compile_function
from .c_types import Type
from .check import check_file, refusal
from .tree import CError, Data, Definition, Label, Symbol, Unit, too_deep

#: The linker puts this word last. It holds the address at which memory ends.
HEAP = "__heap_end"


@cache
def _runtime_unit(path: Path) -> Unit:
    return check_file(path.read_text(encoding="utf-8"), library.shown_name(path), None)


@cache
def _runtime_code(path: Path, symbol: Symbol) -> Code:
    return compile_function(_runtime_unit(path).functions[symbol])


@cache
def _runtime_assembly(name: str) -> Assembly:
    routine = Assembly(name, library.assembly_routines()[name])
    routine.measure(routine.names)
    return routine


class Parts:
    """All that goes into one program."""

    def __init__(self, units: list[Unit], files: list[Assembly]) -> None:
        self.units, self.files = units, files
        self.sources = {name: lines for unit in units for name, lines in unit.sources.items()}
        self.errors: list[CError] = []
        self.warnings = [warning for unit in units for warning in unit.warnings]
        self.functions: dict[Symbol, Code] = {}
        self.objects: dict[Label, Data] = {}
        self.helpers: dict[str, Assembly] = {}
        self.exported: dict[str, Symbol | Assembly | None] = {}
        self.in_runtime: dict[Symbol, Path] = {}
        self.wanted: list[Label | str] = []

        for unit in units:
            for symbol in (*unit.functions, *unit.objects):
                self.export(symbol)
        for file in files:
            self.export_labels(file)
        for unit in units:
            for definition in unit.functions.values():
                self.add_function(self.compile(definition))
            for symbol in unit.objects:
                if symbol.kind != "string":
                    self.add_object(symbol)
        self.wanted += sorted(name for file in files for name in file.names)
        for wanted in self.wanted:  # it grows meanwhile
            self.bring_in(wanted)
        if self.errors:
            raise refusal(self.errors, self.sources)
        for file in files:
            file.measure(self.exported)
        if "main" not in self.exported:
            message = "the program has no `main`; it starts at `int main(void) { ... }`"
            raise InputError(f"{units[0].name}: error: {message}")

    def compile(self, definition: Definition) -> Code:
        symbol = definition.symbol
        try:
            code = compile_function(definition)
        except RecursionError:
            raise refusal([too_deep(symbol.place)], self.sources) from None
        end = definition.statements[-1]
        owes_value = symbol.type.target.kind != "void" and symbol.name != "main"
        if owes_value and any(op.statement is end for op in code.routine.ops()):
            message = f"`{symbol.name}` can reach its end without returning a value"
            self.warnings.append(CError(message, place=end.place))
        return code

    def export(self, symbol: Symbol) -> None:
        if symbol.kind == "global":
            earlier = self.exported.setdefault(symbol.name, symbol)
            if isinstance(earlier, Symbol) and earlier is not symbol:
                where = f"{earlier.place.file}:{earlier.place.line}"
                hint = (
                    "Define it in one file and declare it `extern` in others, or make it `static`."
                )
                self.errors.append(
                    CError(f"`{symbol.name}` is also defined at {where}", hint, symbol.place)
                )

    def export_labels(self, file: Assembly) -> None:
        for name in sorted(file.labels):
            earlier = self.exported.setdefault(name, file)
            if earlier and earlier is not file:
                other = earlier.place.file if isinstance(earlier, Symbol) else earlier.name
                raise InputError(
                    f"{file.name}: error: `{name}` is also defined in {other}; rename one"
                )

    def add_function(self, code: Code) -> None:
        self.functions[code.routine.symbol] = code
        self.objects.update(code.routine.constants)
        self.wanted += [line.target for line in code.lines if isinstance(line.target, str | Symbol)]

    def add_object(self, symbol: Symbol) -> None:
        assert symbol.data
        self.objects[symbol] = symbol.data
        self.wanted += [label for label, _ in symbol.data.pointers.values()]

    def bring_in(self, wanted: Label | str) -> None:
        if wanted in self.functions or wanted in self.objects:
            return
        if not isinstance(wanted, Symbol):
            self.find(wanted if isinstance(wanted, str) else wanted.name)
        elif wanted.data:
            self.add_object(wanted)
        elif wanted in self.in_runtime and wanted.kind == "static":
            self.add_function(_runtime_code(self.in_runtime[wanted], wanted))
        elif wanted.kind != "global" or not self.find(wanted.name):
            hint = "Define it, or name the .c or .s file that does after this one."
            message = f"`{wanted.name}` is declared, but never defined"
            self.errors.append(CError(message, hint, wanted.used_at or wanted.place))
        else:
            self.compare(wanted, self.exported[wanted.name])

    def compare(self, declared: Symbol, found: Symbol | Assembly | None) -> None:
        """Files may disagree with the library: programs often declare its functions themselves."""
        if not isinstance(found, Symbol) or _agree(declared.type, found.type):
            return
        if not any(library.is_library(symbol.place.file) for symbol in (declared, found)):
            where = f"{found.place.file}:{found.place.line}"
            message = f"this does not match `{found.type.declare(found.name)}` at {where}"
            self.errors.append(CError(message, place=declared.place))

    def find(self, name: str) -> bool:
        """Is the name defined? If it is only the runtime's, that part is added."""
        if name in self.exported:
            return True
        if name == HEAP:
            self.exported[name] = None
        elif name in library.assembly_routines():
            self.exported[name] = self.helpers[name] = _runtime_assembly(name)
            self.wanted += sorted(self.helpers[name].names)
        elif path := library.c_routines().get(name):
            unit = _runtime_unit(path)
            self.sources.update(unit.sources)
            self.in_runtime.update(dict.fromkeys(unit.functions, path))
            symbol = next(symbol for symbol in unit.functions if symbol.name == name)
            self.exported[name] = symbol
            self.add_function(_runtime_code(path, symbol))
        return name in self.exported


def _agree(a: Type, b: Type) -> bool:
    """Roughly, since each file has its own copy of each struct: the same kinds and widths."""
    if (a.kind, a.width) != (b.kind, b.width):
        return False
    if a.parameters is not None and b.parameters is not None:
        if len(a.parameters) != len(b.parameters):
            return False
        if not all(map(_agree, a.parameters, b.parameters)):
            return False
    return a.kind not in ("array", "function") or _agree(a.target, b.target)
