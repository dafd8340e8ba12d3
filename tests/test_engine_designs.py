"""The compiled engine against Amaranth's simulator, on designs that are not SM213."""

import pytest
from amaranth import Assert, Cat, ClockDomain, Instance, Module, Mux, Print, Signal, signed
from amaranth.hdl import Cover, Format
from amaranth.lib import data, enum
from amaranth.lib.memory import Memory
from random_designs import compare, random_design

from sm213.engine.build import build
from sm213.engine.compiled import Compiled
from sm213.engine.design import Design
from sm213.engine.interpreted import Interpreted
from sm213.engine.simulator import UnsupportedError

# Random patterns make some cases unreachable, and a refused design is never elaborated whole.
pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore:.*never used")

BATCH = 20


@pytest.mark.parametrize("first", range(0, 60, BATCH))
def test_random_designs(first, monkeypatch):
    if first // BATCH % 2:  # designs this small seldom have a decoder that is worth a table
        monkeypatch.setattr("sm213.engine.tables.WORTHWHILE", 1)
    for seed in range(first, first + BATCH):
        compare(random_design(seed), seed)


def small(logic):
    """A design with 32-bit inputs a and b, and an output y that `logic` drives."""
    m, a, b, y = Module(), Signal(32), Signal(32), Signal(32)
    value = logic(m, a, b, y)
    if value is not None:
        m.d.comb += y.eq(value)
    return Design(m, {"a": a, "b": b}, {"y": y})


def past_the_sign(m, a, b, y):
    m.d.comb += (byte := Signal(signed(8))).eq(a)
    return byte.bit_select(b[:4], 8)


def shifter(m, a, b, y):
    """The left shift has 287 bits, of which only 32 get through the multiplexer to y."""
    return Mux(b[8], a.as_signed() >> b[:8], a << b[:8])


def element_of_a_wide_array(m, a, b, y):
    m.d.comb += (words := Signal(data.ArrayLayout(32, 8))).eq(a.replicate(8))
    m.d.comb += words[5].eq(~a)
    return words[b[:3]]


def switch_on_no_bits(m, a, b, y):
    with m.Switch(Signal(range(1))):
        with m.Case(0):
            m.d.comb += y.eq(a)
        with m.Default():
            m.d.comb += y.eq(b)


@pytest.mark.parametrize(
    ("logic", "a", "b", "y"),
    [
        (past_the_sign, 0x80, 6, 0xFE),
        (shifter, 0x80000001, 4, 0x10),
        (shifter, 0x80000001, 0x104, 0xF8000000),
        (element_of_a_wide_array, 1, 5, 0xFFFFFFFE),
        (switch_on_no_bits, 1, 2, 1),
        (lambda m, a, b, y: a // b + a % b, 7, 0, 0),
        (lambda m, a, b, y: a.as_signed() // b.as_signed(), 0x80000000, 0xFFFFFFFF, 0x80000000),
        (lambda m, a, b, y: a.as_signed() // b, 2**32 - 7, 2, 2**32 - 4),
        (lambda m, a, b, y: a % b.as_signed(), 7, 2**32 - 2, 2**32 - 1),
    ],
)
def test_corner_cases(logic, a, b, y):
    for simulator in Interpreted(small(logic)), Compiled(build(small(logic))):
        simulator.poke("a", a)
        simulator.poke("b", b)
        assert simulator.peek("y") == y


each_engine = pytest.mark.parametrize(
    "engine",
    [
        Interpreted,
        lambda design: Compiled(build(design)),
        lambda design: Compiled(build(design, lambda simulator: simulator.run(9))),
    ],
    ids=["amaranth", "plain", "specialised"],
)


class Colour(enum.Enum, shape=2):
    RED = 0
    ULTRAMARINE = 1


@each_engine
def test_print_goes_to_standard_error(engine, capsys):
    def printing(m, a, b, y):
        m.d.sync += [y.eq(y + 1), Cover(a == 1)]
        m.d.comb += (colour := Signal(Colour)).eq(y)
        with m.If(y == 1):
            m.d.sync += Print("{é}\t\\", a, b.as_signed(), Cat(a, b, a), colour, a[:7] + 24)
            m.d.sync += Print(Format("{:#010x}|{:<5b}|{:*>+7_d}|{:c}", b, y, a, a[:7]), end="")

    simulator = engine(small(printing))
    simulator.poke("a", 1089)
    simulator.poke("b", 2**32 - 2)
    assert simulator.run(5) == 5
    wide = 1089 << 64 | 2**32 - 2 << 32 | 1089
    said = f"{{é}}\t\\ 1089 -2 {wide} ULTRAMARINE 89\n0xfffffffe|1    |*+1_089|A"
    assert capsys.readouterr() == ("", said)


@each_engine
def test_a_combinational_print_speaks_when_its_values_change(engine, capsys):
    def printing(m, a, b, y):
        with m.If(b):
            m.d.comb += Print(a)

    simulator = engine(small(printing))
    for name, value in ("b", 1), ("a", 5), ("b", 0), ("a", 6), ("b", 1):
        simulator.poke(name, value)
        simulator.run(3)
    assert capsys.readouterr().err.split() == ["0", "5", "6"]


@each_engine
def test_a_failed_assert_ends_the_run_and_names_its_line(engine):
    def asserting(m, a, b, y):
        m.d.sync += [y.eq(y + 1), Assert(y != 3, Format("y is {}", y))]

    simulator = engine(small(asserting))
    for _ in range(2):
        assert simulator.run(3) == 3
        with pytest.raises(UnsupportedError, match=r"designs.py:\d+: Assertion violated: y is 3$"):
            simulator.run(1)
        simulator.reset()


def second_clock(m, a, b, y):
    m.domains.slow = slow = ClockDomain(reset_less=True)
    m.d.comb += slow.clk.eq(a[0])
    m.d.slow += y.eq(b)


def asynchronous_reset(m, a, b, y):
    m.domains.other = other = ClockDomain(async_reset=True)
    m.d.comb += [other.clk.eq(a[0]), other.rst.eq(a[1])]
    m.d.other += y.eq(b)


def instance(m, a, b, y):
    m.submodules += Instance("SB_MAC16", i_A=a, o_Y=y)


def wide_memory(m, a, b, y):
    m.submodules += (memory := Memory(shape=65, depth=4, init=[1]))
    port = memory.read_port()
    m.d.comb += port.addr.eq(a)
    return port.data


@pytest.mark.parametrize(
    ("logic", "name"),
    [
        (second_clock, r"test_engine_designs.py:\d+: .* a clock other than"),
        (lambda m, a, b, y: Cat(a, b, a) % b, "more than 64 bits"),
        (asynchronous_reset, "asynchronous reset"),
        (instance, "SB_MAC16"),
        (lambda m, a, b, y: (Cat(a, b, a) + b)[64:], "more than 64 bits"),
        (lambda m, a, b, y: Cat(a, b, a) < Cat(b, a, b), "more than 64 bits"),
        (wide_memory, "more than 64 bits"),
        (lambda m, a, b, y: y + a, "combinational loop"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(logic, name):
    with pytest.raises(UnsupportedError, match=name):
        build(small(logic))


def test_a_probe_or_an_input_of_more_than_64_bits_is_refused():
    wide = Signal(65)
    with pytest.raises(UnsupportedError, match="huge has 65 bits"):
        build(Design(Module(), {"huge": wide}, {"bit": wide[0]}))
    with pytest.raises(UnsupportedError, match="huge has 65 bits"):
        build(Design(Module(), {}, {"huge": wide}))


@each_engine
def test_hundreds_of_probes(engine):
    m, count = Module(), Signal(8)
    m.d.sync += count.eq(count + 1)
    simulator = engine(Design(m, {}, {str(n): count + n for n in range(300)}))
    simulator.run(2)
    assert [simulator.peek(str(n)) for n in range(300)] == list(range(2, 302))


def test_a_snapshot_brings_back_registers_inputs_and_memories():
    def remembering(m, a, b, y):
        m.submodules += (memory := Memory(shape=32, depth=2, init=[]))
        reader, writer = memory.read_port(domain="comb"), memory.write_port()
        m.d.comb += [writer.en.eq(1), writer.data.eq(reader.data + a)]
        m.d.sync += y.eq(y + reader.data)

    simulator = Compiled(build(small(remembering)))
    simulator.poke("a", 1)
    simulator.run(4)
    snapshot = simulator.snapshot()
    simulator.poke("a", 100)
    simulator.run(9)

    simulator.restore(snapshot)
    assert simulator.peek("y") == sum(range(4))
    simulator.run(6)
    assert simulator.peek("y") == sum(range(10))
