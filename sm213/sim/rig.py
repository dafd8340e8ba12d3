"""A core on the test bench: the wires and counters through which a simulation watches it."""

from collections.abc import Iterator
from enum import EnumType

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.hdl import ShapeLike, ValueCastable, ValueLike
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory

from sm213.asm.isa import FAULTS, MEMORY_BYTES, Stop
from sm213.engine.design import Design, ExternalRam
from sm213.hdl.control_unit import State
from sm213.hdl.instruction import is_long
from sm213.hdl.memory_map import MemoryMap
from sm213.hdl.pipelined import Pipelined
from sm213.hdl.pipelined.hazard_unit import Bubble
from sm213.model.reference import ABSENT, EFFECT_FIELDS

from .cores import Core
from .instruction_probe import NO_EXT, SHOWN, WHOLE

_Named = tuple[str, ValueLike, ShapeLike]


def rig(core: Core) -> Design:
    """The design to simulate. Probes under `rig.` serve the host; the others are the core's."""
    m = Module()
    m.submodules.core = cpu = core.make(MemoryMap(MEMORY_BYTES))
    retired, debug = cpu.retired, cpu.debug

    step = Signal()
    instructions = Signal(64)
    pc, stopped_at, stop = Signal(32), Signal(32), Signal(Stop)
    with m.If(retired.valid):
        m.d.sync += pc.eq(retired.next_pc)
        with m.If(~retired.stop.matches(*FAULTS)):
            m.d.sync += instructions.eq(instructions + 1)
        with m.If(retired.stop != Stop.NONE):
            m.d.sync += [stop.eq(retired.stop), stopped_at.eq(retired.pc)]
    with m.If(debug.start & debug.stopped):
        m.d.sync += [pc.eq(debug.pc), stop.eq(Stop.NONE)]

    floor, caught = Signal(32), Signal(Const(ABSENT).shape(), init=ABSENT)
    too_low = retired.valid & (retired.load | retired.store) & (retired.address < floor)
    with m.If(too_low):
        m.d.sync += caught.eq(retired.address)

    fetched = retired.stop != Stop.BAD_FETCH
    addressed = retired.load | retired.store | (retired.stop == Stop.BAD_ADDRESS)
    host = {
        "until": retired.valid & (step | (retired.stop != Stop.NONE)) | too_low,
        "caught": caught,
        "stopped": debug.stopped,
        "instructions": instructions,
        "pc": Mux(debug.stopped, debug.pc, pc),
        "stop": stop,
        "stopped_at": stopped_at,
        "word": cpu.bus.address[2 : MEMORY_BYTES.bit_length() - 1],
        "effect.pc": retired.pc,
        "effect.head": Mux(fetched, retired.head.as_value(), 0),
        "effect.ext": Mux(fetched, retired.ext, 0),
        "effect.next_pc": retired.next_pc,
        "effect.register": Mux(retired.write, retired.register, ABSENT),
        "effect.value": Mux(retired.write, retired.value, ABSENT),
        "effect.address": Mux(addressed, retired.address, ABSENT),
        "effect.stored": Mux(retired.store, retired.stored, ABSENT),
        "effect.stop": retired.stop,
    }
    if isinstance(cpu, Pipelined):
        host |= _count_bubbles(m, cpu)
    probes = dict(_in_stages(cpu) if isinstance(cpu, Pipelined) else _in_register(cpu))
    probes |= {f"registers.r{n}": value for n, value in enumerate(cpu.register_file.r)}
    signals = list(_signals(cpu))
    probes |= {name: value for name, value, _ in signals}
    probes |= {f"rig.{name}": value for name, value in host.items()}

    driven = ("start", "pause", "register", "write_register", "write_pc", "value")
    inputs = {name: getattr(debug, name) for name in driven}
    return Design(
        top=m,
        inputs=inputs | {"step": step, "floor": floor, "read_data": cpu.bus.read_data},
        probes=probes,
        until="rig.until",
        event="retired.valid",
        event_probes=[f"rig.effect.{field}" for field in EFFECT_FIELDS],
        ram=ExternalRam("rig.word", "bus.write", "bus.write_data", "read_data"),
        enums={name: shape for name, _, shape in signals if isinstance(shape, EnumType)}
        | {"stop": Stop},  # not a port, and a `Signal` forgets an enum that is not Amaranth's
    )


def _signals(block: wiring.Component, prefix: str = "") -> Iterator[_Named]:
    """The ports and public signals of a block and of the blocks in it, field by field.

    A block's bundled inputs are left out, as each is another block's output.
    """
    ports = dict(block.signature.members)
    for name, part in vars(block).items():
        if name.startswith("_") or prefix + name in ("debug", "register_file.r"):
            continue
        if isinstance(part, wiring.Component):
            yield from _signals(part, f"{prefix}{name}.")
        elif isinstance(part, wiring.PureInterface | wiring.FlippedInterface):
            for path, member, value in part.signature.flatten(part):
                yield from _fields(".".join((prefix + name, *path)), value, member.shape)
        elif name not in ports:
            if isinstance(part, Value | ValueCastable):
                yield from _fields(prefix + name, part, part.shape())
        elif ports[name].flow == wiring.Out or not isinstance(part, data.View):
            yield from _fields(prefix + name, part, ports[name].shape)


def _fields(name: str, value: ValueLike, shape: ShapeLike) -> Iterator[_Named]:
    if not isinstance(value, data.View):
        yield name, value, shape
        return
    for key, field in data.Layout.cast(shape):
        inner = f"{name}.{key}" if isinstance(key, str) else f"{name}_{key}"
        yield from _fields(inner, value[key], field.shape)


def _instruction(head: data.View, ext: Value | None, address: Value) -> Value:
    """An instruction as `instruction_probe` reads it."""
    long = Cat(Const(0, 32), Const(NO_EXT, 2)) if ext is None else Cat(ext, Const(WHOLE, 2))
    return Cat(head, Mux(is_long(head), long, Cat(address, Const(WHOLE, 2))))


def _in_register(cpu: wiring.Component) -> Iterator[tuple[str, Value]]:
    """The multicycle core's one instruction, for waveforms to show as text."""
    state, ir = cpu.control_unit.state, cpu.ir
    arriving = _instruction(ir.arriving_head, None, cpu.pc.value)
    held = _instruction(ir.head, Mux(ir.load_ext, ir.arriving_ext, ir.ext), ir.address)
    yield SHOWN, Mux(state == State.STOPPED, 0, Mux(state == State.FETCH, arriving, held))


def _in_stages(cpu: Pipelined) -> Iterator[tuple[str, Value]]:
    """The same for each stage of the pipelined core."""
    hazards = cpu.hazards
    for name, valid in (
        ("fetch", cpu.fetch.ready & ~hazards.stopped),
        ("execute", hazards.execute_valid),
        ("memory", hazards.memory_valid),
    ):
        stage = getattr(cpu, name)
        yield f"{name}.{SHOWN}", Mux(valid, _instruction(stage.head, stage.ext, stage.pc), 0)


def _count_bubbles(m: Module, cpu: Pipelined) -> dict[str, Signal]:
    """For each reason, the cycles in which no instruction retired."""
    m.submodules.lost = lost = Memory(shape=64, depth=1 << Shape.cast(Bubble).width, init=[])
    hazards, reader, writer = cpu.hazards, lost.read_port(domain="comb"), lost.write_port()
    m.d.comb += [
        reader.addr.eq(hazards.memory_bubble),
        writer.addr.eq(hazards.memory_bubble),
        writer.data.eq(reader.data + 1),
        writer.en.eq(~hazards.memory_valid & ~hazards.stopped & ~cpu.debug.pause),
    ]
    ports = {why: lost.read_port(domain="comb") for why in Bubble if why != Bubble.NONE}
    m.d.comb += [port.addr.eq(why) for why, port in ports.items()]
    return {f"lost.{why.name}": port.data for why, port in ports.items()}
