"""A design as machine code, run by wasmtime. Importing this does not import Amaranth."""

import json
from functools import cache
from typing import NamedTuple, Self, cast

import wasmtime

from . import layout as slots
from .layout import EXTERNAL_RAM, Layout
from .simulator import Probe, Simulator

#: `state` has the words of the memories with at most so many.
_SMALL_MEMORY = 64


@cache
def runtime() -> wasmtime.Engine:
    """The one wasmtime engine of this process."""
    config = wasmtime.Config()
    config.parallel_compilation = False  # each thread would keep tens of MiB, and save no time
    return wasmtime.Engine(config)


def instantiate(
    store: wasmtime.Store, module: wasmtime.Module, *imports: wasmtime.Func
) -> tuple[dict[str, wasmtime.Func], memoryview]:
    """A module's exported functions, and the bytes of its memory, which must never grow."""
    exports = wasmtime.Instance(store, module, imports).exports(store)
    buffer = cast(wasmtime.Memory, exports["memory"]).get_buffer_ptr(store)
    vars(buffer)["store"] = store  # the store owns the bytes, so it must outlive each view
    functions = {name: f for name, f in exports.items() if isinstance(f, wasmtime.Func)}
    return functions, memoryview(buffer).cast("B")


class _NoValues(wasmtime.FuncType):
    """The type of a function without parameters or results."""

    params = results = ()  # type: ignore[assignment]


def _hurried(procedure: wasmtime.Func) -> wasmtime.Func:
    """wasmtime spends half of a short call on looking up the function's type. Spare it that."""
    known = _NoValues([], [])
    vars(procedure)["type"] = lambda store: known
    return procedure


def _listener(store: wasmtime.Store, layout: Layout) -> wasmtime.Func:
    from .messages import Listener

    signature = wasmtime.FuncType([wasmtime.ValType.i32(), wasmtime.ValType.i64()], [])
    return wasmtime.Func(store, signature, Listener(layout.messages))


class Executable(NamedTuple):
    """A compiled design, ready to be started any number of times."""

    module: wasmtime.Module
    layout: Layout
    probes: dict[str, Probe]

    def to_bytes(self) -> bytes:
        header = json.dumps([self.layout, self.probes])
        return header.encode() + b"\n" + bytes(self.module.serialize())

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises WasmtimeError if the code was made for another wasmtime or another processor."""
        header, _, code = data.partition(b"\n")
        layout, probes = json.loads(header)
        return cls(
            wasmtime.Module.deserialize(runtime(), code),
            Layout(*layout),
            {
                name: Probe(width, {int(value): text for value, text in names.items()}, place)
                for name, (width, names, place) in probes.items()
            },
        )


class Compiled(Simulator):
    """All of the design's state is in the module's memory, where the host reaches it directly."""

    batch = 5_000_000

    def __init__(self, executable: Executable) -> None:
        self._layout = layout = executable.layout
        self.probes = executable.probes
        self._store = wasmtime.Store(runtime())
        imports = []
        if layout.messages:
            imports.append(_listener(self._store, layout))
            self.batch = 10_000  # it may print in every cycle
        functions, memory = instantiate(self._store, executable.module, *imports)
        self._reset, self._run = functions["reset"], _hurried(functions["run"])
        self._slots, self._words = memory.cast("Q"), memory.cast("I")
        self._columns = {name: layout.now + probe.place for name, probe in self.probes.items()}
        self.ram = self._contents(EXTERNAL_RAM) if EXTERNAL_RAM in layout.memories else memory[:0]
        self.reset()

    def reset(self) -> None:
        self._reset(self._store)
        self._stale = self._finished = False

    def poke(self, name: str, value: int) -> None:
        address, width = self._layout.state[name], self._layout.widths[name]
        words = self._slots if width > 32 else self._words
        words[address // words.itemsize] = value & (1 << width) - 1
        self._stale = True

    def peek(self, name: str) -> int:
        if self._stale:
            self._call(0)
        return self._slots[self._columns[name]]

    @property
    def finished(self) -> bool:
        return self._finished

    def _call(self, cycles: int) -> int:
        self._slots[slots.CYCLES_LEFT] = cycles
        self._run(self._store)
        self._stale = False
        return cycles - self._slots[slots.CYCLES_LEFT]

    def run(self, cycles: int) -> int:
        memory, layout = self._slots, self._layout
        memory[slots.TRACING], memory[slots.LOGGING] = self.tracing, self.logging
        room = slots.TRACE_ROWS if self.tracing else slots.EVENT_ROWS if self.logging else 1 << 62
        done = self._call(min(cycles, room))
        self._finished = bool(memory[slots.FINISHED])
        self.trace = memory[layout.trace : memory[slots.TRACE_END] // 8]
        self.events = memory[layout.events : memory[slots.EVENTS_END] // 8]
        return done

    def pulse(self, name: str) -> None:
        self._slots[slots.TRACING] = self._slots[slots.LOGGING] = False
        self.poke(name, 1)
        self._call(1)
        self.poke(name, 0)

    def _sized_for(self, name: str) -> memoryview:
        """All of the module's memory, in the size of word that this register or memory has."""
        return self._slots if self._layout.widths[name] > 32 else self._words

    def _contents(self, memory: str) -> memoryview:
        words = self._sized_for(memory)
        first = 8 * self._layout.memories[memory] // words.itemsize
        return words[first : first + self._layout.depths[memory]]

    def state(self) -> dict[str, int]:
        """What the inputs and registers hold, and small memories' words, such as `cpu.stack[3]`."""
        state = {}
        for name, address in self._layout.state.items():
            words = self._sized_for(name)
            state[name] = words[address // words.itemsize]
        for name, depth in self._layout.depths.items():
            if depth <= _SMALL_MEMORY:
                state |= {f"{name}[{n}]": word for n, word in enumerate(self._contents(name))}
        return state

    def memory(self, name: str) -> memoryview:
        """The words of the memory with this in its path."""
        (path,) = (path for path in self._layout.memories if name in path)
        return self._contents(path)

    def state_view(self) -> memoryview:
        """The bytes that `snapshot` copies. They change as the design runs."""
        return self._slots[: self._layout.now].cast("B")

    def snapshot(self) -> bytes:
        """The whole state of the design, inputs and RAM included."""
        return self.state_view().tobytes()

    def restore(self, snapshot: bytes) -> None:
        self._slots[: self._layout.now] = memoryview(snapshot).cast("Q")
        self._stale = True
