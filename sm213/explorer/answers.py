"""What the page can ask for. Each answer takes the request's fields and gives JSON."""

import io
import threading
from collections.abc import Callable
from functools import lru_cache

from sm213 import explain
from sm213.asm import AssemblyError, InputError, Program
from sm213.asm.errors import Diagnostic, quoted
from sm213.asm.isa import MEMORY_BYTES, REGISTERS
from sm213.debugger import language, signals
from sm213.debugger.targets import Simulation
from sm213.programs import program_from_text
from sm213.sim.cores import CORES
from sm213.sim.engines import Notify

from . import charts, hardware, lessons
from .bench import MOVES, Bench
from .documents import MAX_TEXT, Document, Library, draft_of
from .fields import Fields, Json
from .gate_views import GateViews
from .listing import Listing
from .memory import Memory

#: The tabs whose runs are kept. An older one starts its program again when it is next used.
MOST_TABS = 6
MOST_VCD_CYCLES = 20_000


class NoProgram(Exception):
    """The tab has loaded nothing since the server started."""


class Tab:
    """A bench, and what the page shows of it."""

    def __init__(
        self, core: str, simulation: Simulation, program: Program, gates: GateViews
    ) -> None:
        self.core, self._gates = core, gates
        self.bench = Bench(simulation, program)
        self._listing, self._memory = Listing(program), Memory(self.bench)
        self._first_cycle = {"waves": 0, "stages": 0}

    def _cycles(self, chart: str, view: Fields) -> range:
        span = max(view.number(chart, most=200), 1)
        cycles = charts.following(self._first_cycle[chart], span, self.bench.session.cycles)
        self._first_cycle[chart] = cycles.start
        return cycles

    def state(self, view: Fields) -> Json:
        """All that is always shown, and the further parts that `view` asks for."""
        bench, session = self.bench, self.bench.session
        machine, values, status = session.machine, signals.values(session), bench.status()
        here = machine.stopped_at if session.stop else machine.pc
        start = view.number("memory", most=MEMORY_BYTES - 1) if "memory" in view else None
        state = {
            "core": self.core,
            "status": status,
            "cycle": session.cycles,
            "furthest": session.furthest,
            "ends": bench.end == session.furthest,
            "instructions": machine.instructions,
            "pc": machine.pc,
            "here": self._listing.row(bench.image, here) | hardware.encoding(bench.image, here),
            "listing": self._listing.around(bench.image, here),
            "occupants": charts.occupants(values),
            "registers": self._memory.registers(),
            "memory": self._memory.data(start),
            "stack": self._memory.stack(),
            "console": bench.console(),
        }
        if status["kind"] == "running":
            return state  # the rest would be a blur, and would slow the run
        if "datapath" in view:
            state["datapath"] = hardware.datapath(self.core, session, values)
        if "gates" in view:
            state["gates"] = self._gates.show(self.core, session, view.part("gates"))
        if "waves" in view:
            names = [name for name in view.texts("signals", longest=32) if name in values]
            state["waves"] = charts.waves(session, names, self._cycles("waves", view))
        if "stages" in view:
            state["stages"] = charts.stages(session, self._cycles("stages", view))
        return state

    def value(self, text: str) -> int:
        """A number as the debugger takes it, such as `-1`, `0x1000` or `table+8`."""
        if not language.is_value(text := text.strip()):
            raise InputError(f"cannot read {quoted(text)}; write a number or a label, or a sum")
        return language.evaluate(text, self.bench.session)


def _problems(error: InputError, name: str) -> list[Json]:
    """A problem that is not on a line of this file has line 0."""
    whole = Diagnostic(name, 0, 0, str(error).removeprefix(f"{name}: error: "))
    problems = []
    for found in error.diagnostics if isinstance(error, AssemblyError) else [whole]:
        if found.file != name:
            found = found._replace(line=0, message=f"In {found.file}: {found.message}")
        problems.append(found._replace(source="")._asdict())
    return problems


#: So that a change of core, or a lesson's next step, does not compile the same text again.
_program = lru_cache(maxsize=MOST_TABS)(program_from_text)


class Explorer:
    def __init__(self, library: Library, core: str, notify: Notify | None = None) -> None:
        self._library, self._core, self._notify = library, core, notify
        self._tabs: dict[str, Tab] = {}
        self._gates = GateViews(notify)
        machine_work = (self.load, self.move, self.edit, self.feed, self.find, self.vcd)
        file_work = (self.hello, self.open, self.draft, self.save)
        #: By path. There are two queues, so that an autosave never waits for a compilation.
        self.answers = _in_turn(*machine_work) | _in_turn(*file_work)

    # Documents

    def _document(self, fields: Fields) -> Document:
        found = self._library.documents.get(fields.text("document"))
        if found is None:
            raise InputError("this server was not started with that file")
        return found

    def hello(self, fields: Fields) -> Json:
        documents = self._library.documents.items()
        return {
            "documents": [{"key": k, "name": d.name, "group": d.group} for k, d in documents],
            "cores": list(CORES),
            "core": self._core,
            "diagrams": {core: explain.page_svg(core) for core in CORES},
            "style": explain.stylesheet(),
            "signals": charts.FIRST_SIGNALS,
            "lessons": lessons.read_lessons(),
        }

    def open(self, fields: Fields) -> Json:
        document = self._document(fields)
        text, version = document.read()
        draft, damaged = self._library.recall(document)
        return {
            "name": document.name,
            "identity": document.identity,
            "writable": document.writable,
            "text": text,
            "version": version,
            "draft": draft,
            "damaged": list(map(str, damaged)),
        }

    def draft(self, fields: Fields) -> Json:
        try:
            self._library.keep(self._document(fields), draft_of(fields))
        except OSError as error:
            raise InputError(f"cannot write the autosave: {error}") from None
        return {}

    def save(self, fields: Fields) -> Json:
        document, text = self._document(fields), fields.text("text", longest=MAX_TEXT)
        try:
            return {"version": document.write(text, fields.text("version"))}
        except OSError as error:
            raise InputError(f"cannot save {document.name}: {error.strerror}") from None

    # Runs

    def _tab(self, fields: Fields) -> Tab:
        key = fields.text("tab")
        if key not in self._tabs:
            raise NoProgram
        tab = self._tabs[key] = self._tabs.pop(key)  # now the newest
        return tab

    def load(self, fields: Fields) -> Json:
        """Start a run of this text. If it has errors, the tab's run stays as it was."""
        key, core = fields.text("tab"), fields.choice("core", CORES)
        text, name = fields.text("text", longest=MAX_TEXT), fields.text("name", longest=255)
        try:
            program = _program(text, name)
        except InputError as error:
            return {"problems": _problems(error, name)}
        old = self._tabs.pop(key, None)
        reusable = old and old.core == core and old.bench.simulation
        simulation = reusable or Simulation(CORES[core], self._notify)
        tab = self._tabs[key] = Tab(core, simulation, program, self._gates)
        for stale in list(self._tabs)[:-MOST_TABS]:
            del self._tabs[stale]
        return {
            "problems": [],
            "warnings": getattr(program, "warnings", []),
            "signals": list(signals.probes(tab.bench.session)),
            "state": tab.state(fields.part("view")),
        }

    def move(self, fields: Fields) -> Json:
        """Without `how`, it only looks."""
        tab = self._tab(fields)
        if "how" in fields:
            tab.bench.set_points(fields.part("points"))
            tab.bench.move(fields.choice("how", MOVES), fields.number("cycle", 0))
        if "stop" in fields:
            lessons.go_to(tab.bench, fields.part("stop"))
        return {"state": tab.state(fields.part("view"))}

    def edit(self, fields: Fields) -> Json:
        tab = self._tab(fields)
        address = fields.number("address", most=MEMORY_BYTES - 1) if "address" in fields else None
        register = fields.number("register", 0, most=REGISTERS - 1)
        tab.bench.edit(address, register, tab.value(fields.text("value")))
        return {"state": tab.state(fields.part("view"))}

    def feed(self, fields: Fields) -> Json:
        tab = self._tab(fields)
        tab.bench.feed(fields.text("input", longest=MAX_TEXT).encode())
        return {"state": tab.state(fields.part("view"))}

    def find(self, fields: Fields) -> Json:
        tab = self._tab(fields)
        address = tab.value(fields.text("place"))
        tab.bench.session.read(address, 1)  # which refuses one outside memory
        return {"address": address}

    def vcd(self, fields: Fields) -> Json:
        """The whole run or, of a long one, the part around the present."""
        session = self._tab(fields).bench.session
        last = min(session.furthest, max(session.cycles + MOST_VCD_CYCLES // 2, MOST_VCD_CYCLES))
        first = max(last - MOST_VCD_CYCLES, 0)
        file = io.BytesIO()
        signals.write_vcd(session, file, range(first, last + 1))
        return {"text": file.getvalue().decode(), "first": first, "last": last}


Answer = Callable[[Fields], Json]


def _in_turn(*answers: Answer) -> dict[str, Answer]:
    """These answers by path, made to run one at a time."""
    lock = threading.Lock()

    def locked(answer: Answer) -> Answer:
        def run(fields: Fields) -> Json:
            with lock:
                return answer(fields)

        return run

    return {f"/api/{answer.__name__}": locked(answer) for answer in answers}
