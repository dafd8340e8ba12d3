"""What a session runs on: a simulated core, or any other machine, such as a board."""

from array import array
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sm213.asm import Program
from sm213.asm.isa import MEMORY_BYTES, REGISTERS, Stop
from sm213.engine.compiled import Compiled
from sm213.model.reference import ABSENT, Model
from sm213.sim.cores import Core
from sm213.sim.engines import COMPILED_LIMIT, Notify, Variant, compile_core
from sm213.sim.hardware import HardwareMachine
from sm213.sim.machine import Machine

from .points import Kind, Point, Points, Retirement, heads_using

if TYPE_CHECKING:
    from sm213.engine.design import Design

_WORDS = MEMORY_BYTES // 4
_PAGE = 1 << 15


class Target:
    """A machine that cannot watch for points itself, so with any set, it takes single steps."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._points = Points()
        self._model: Model | None = None

    @property
    def between_instructions(self) -> bool:
        return True

    def load(self, program: Program) -> None:
        self.machine.load(program)

    def arm(self, points: Points) -> None:
        """Have runs end, at the latest, with an instruction that touches one of these."""
        self._points = points

    def save_words(self) -> Callable[[int], int]:
        """Gives later what each word that is armed for writes holds now."""
        watched = self._points.within("write")
        return {at: int.from_bytes(self.machine.read(at, 4)) for _, at in watched}.__getitem__

    def run(self, cycles: int, *, step: bool) -> tuple[Stop, Retirement | None]:
        """As `Machine.run`. It also gives the instruction that ended the run, if it knows."""
        machine = self.machine
        if not (step or self._points):
            return machine.run(cycles), None
        expected, before = self._foresee(), machine.instructions
        stop = machine.run(cycles, step=True)
        return stop, expected if stop or machine.instructions > before else None

    def _foresee(self) -> Retirement:
        """A board does not report which word an instruction uses, so the model works it out."""
        machine = self.machine
        model = self._model = self._model or Model(machine.memory_bytes)
        pc = model.pc = machine.pc
        model.registers = machine.registers
        if pc < machine.memory_bytes:
            model.write(pc, machine.read(pc, min(6, machine.memory_bytes - pc)))
        _, head, _, _, _, _, address, stored, _ = model.step()
        return Retirement(
            pc, head, address != ABSENT and stored == ABSENT, stored != ABSENT, address
        )


class Snapshot(NamedTuple):
    """All of a simulation's state. Snapshots share the pages that they have in common."""

    cycles: int
    pages: tuple[bytes, ...]


def _pages_of(state: memoryview, old: tuple[bytes, ...]) -> tuple[bytes, ...]:
    """The state in pieces. One that is the same as in `old` is shared, and never copied."""
    views = (state[start : start + _PAGE] for start in range(0, len(state), _PAGE))
    return tuple(
        old[n] if old and old[n].startswith(view) else view.tobytes()  # `==` is far slower
        for n, view in enumerate(views)
    )


def _debug_rig(core: Core) -> "Design":
    from .rig import debug_rig

    return debug_rig(core)


_HERE = Path(__file__).parent
_VARIANT = Variant("for debugging", _debug_rig, (_HERE / "rig.py", _HERE / "points.py"))


class Simulation(Target):
    """A core on the compiled engine, in `rig.debug_rig`. Its state can be saved and put back."""

    machine: HardwareMachine

    def __init__(self, core: Core, notify: Notify | None = None) -> None:
        self.core = core
        self.simulator = Compiled(compile_core(core, notify, _VARIANT))
        super().__init__(HardwareMachine(self.simulator, COMPILED_LIMIT))
        code, heads, data = (
            self.simulator.memory(f"{name}_table").cast("B") for name in ("code", "head", "data")
        )
        self._code, self._heads = code[: MEMORY_BYTES // 16], heads[: (1 << 16) // 8]
        self._reads, self._writes = data[: _WORDS // 8], data[_WORDS // 8 : _WORDS // 4]
        self._saved = memoryview(array("I", bytes(MEMORY_BYTES)))
        self._pages: tuple[bytes, ...] = ()

    @property
    def between_instructions(self) -> bool:
        return bool(self.simulator.peek("rig.between"))

    def load(self, program: Program) -> None:
        self.arm(Points())
        super().load(program)

    def arm(self, points: Points) -> None:
        old, new = self._points.bits, points.bits
        super().arm(points)
        if old == new:
            return
        for table, was, bits in (
            (self._code, old["execute"], new["execute"]),
            (self._reads, old["read"], new["read"]),
            (self._writes, old["write"], new["write"]),
            (self._heads, _head_bits(old), _head_bits(new)),
        ):
            size = (max(was, bits).bit_length() + 7) // 8
            table[:size] = bits.to_bytes(size, "little")

    def save_words(self) -> Callable[[int], int]:
        count = self._points.bits["write"].bit_length()
        self._saved[:count] = self.simulator.ram[:count]
        return lambda address: self._saved[address // 4]

    def run(self, cycles: int, *, step: bool) -> tuple[Stop, Retirement | None]:
        stop = self.machine.run(cycles, step=step)
        if not (self.simulator.finished and (step or self._points)):
            return stop, None
        pc, head, load, store, address = map(self.simulator.peek, _LAST)
        return stop, Retirement(pc, head, bool(load), bool(store), address)

    def snapshot(self) -> Snapshot:
        points = self._points
        self.arm(Points())  # the points are not part of the state
        self._pages = _pages_of(self.simulator.state_view(), self._pages)
        self.arm(points)
        return Snapshot(self.machine.cycles, self._pages)

    def restore(self, snapshot: Snapshot) -> None:
        """It leaves no point armed."""
        self.simulator.restore(b"".join(snapshot.pages))
        self.machine.resume_at(snapshot.cycles)
        self._points = Points()


_LAST = [f"rig.last.{name}" for name in Retirement._fields]


def _head_bits(bits: dict[Kind, int]) -> int:
    return _heads("read-register", bits["read-register"]) | _heads(
        "write-register", bits["write-register"]
    )


@cache
def _heads(kind: Kind, registers: int) -> int:
    """A bit for each head that uses, in this way, one of the registers whose bits are set."""
    chosen = (Point(kind, n) for n in range(REGISTERS) if registers >> n & 1)
    return sum(1 << head for head in {head for point in chosen for head in heads_using(point)})
