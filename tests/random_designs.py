"""Seeded random Amaranth designs, and the means to hold one engine to another on them."""

import operator
from random import Random

from amaranth import Array, Cat, Const, EnableInserter, Module, Mux, ResetInserter, Shape, Signal
from amaranth.lib.memory import Memory

from sm213.engine.build import build_circuit, circuit_of
from sm213.engine.compiled import Compiled
from sm213.engine.design import Design
from sm213.engine.interpreted import Interpreted

WIDTHS = (0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 16, 31, 32, 32, 33, 48, 63, 64)
BITWISE = (operator.and_, operator.or_, operator.xor)
DIVISIONS = (operator.floordiv, operator.mod)
COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)


def number(random, width):
    """A value of this width, often one at an edge."""
    bit = 1 << random.randrange(width + 1)
    edges = (0, 1, -1, bit, bit - 1, 1 << width >> 1, random.randrange(70))
    return random.choice((random.choice(edges), random.getrandbits(width))) % (1 << width)


def random_design(seed):
    return _Designer(Random(seed)).design()


class _Designer:
    def __init__(self, random):
        self.random = random
        self.pool = []  # the signals that logic may read without making a loop
        self.seen = []

    def chance(self, share):
        return self.random.random() < share

    def shape(self, widths=WIDTHS):
        width = self.random.choice(widths)
        return Shape(width, signed=width > 0 and self.chance(0.3))

    def constant(self, shape):
        return Const(number(self.random, shape.width), shape)

    def signal(self):
        shape = self.shape((65, 96, 130) if self.chance(0.08) else WIDTHS)
        self.seen.append(Signal(shape, init=self.constant(shape).value))
        return self.seen[-1]

    def cut(self, value, most):
        """The value, or a slice of it if it has more than `most` bits."""
        if len(value) <= most:
            return value
        low = self.random.choice((0, self.random.randint(0, len(value) - most)))
        part = value[low : low + most]
        return part.as_signed() if most and value.shape().signed else part

    def narrow(self, most, depth=1):
        return self.cut(self.value(depth), most).as_unsigned()

    def patterns(self, width):
        def pattern():
            return "".join(self.random.choice("00011-") for _ in range(width))

        return [pattern() for _ in range(self.random.choice((0, 1, 1, 1, 1, 2, 3)))]

    def value(self, depth=3):
        random = self.random
        if depth <= 0 or self.chance(0.15):
            return self.constant(self.shape()) if self.chance(0.2) else random.choice(self.pool)
        a, b, depth = self.value(depth - 1), self.value(depth - 1), depth - 1

        def word(value):  # an unsigned operand gains a bit beside a signed one
            return self.cut(value, 64 if a.shape().signed == b.shape().signed else 63)

        low, high = sorted(random.randint(0, len(a)) for _ in range(2))
        distance, sign = random.randint(-70, 70), random.choice((operator.add, operator.sub))
        choices = (
            lambda: self.low(sign(a, b)),
            lambda: self.low(sign(a, b)),
            lambda: self.low(a * b),
            lambda: self.low(-a),
            lambda: self.low(random.choice(DIVISIONS)(word(a), word(b))),
            lambda: self.low(Mux(self.narrow(1, 0), a << self.narrow(7, 0), a * b) + ~(a - b)),
            lambda: self.low(a >> self.narrow(8, depth)),
            lambda: abs(self.cut(a, 63)),
            lambda: random.choice(BITWISE)(a, b),
            lambda: random.choice(BITWISE)(a, b),
            lambda: ~a,
            lambda: random.choice(COMPARISONS)(word(a), word(b)),
            lambda: random.choice(COMPARISONS[:2])(a, b),
            lambda: self.low(a << self.narrow(random.randint(0, 7), depth)),
            lambda: self.cut(a, 64) >> self.narrow(random.choice((2, 5, 6, 7, 40)), depth),
            lambda: random.choice((a.shift_left, a.shift_right))(distance),
            lambda: random.choice((a.rotate_left, a.rotate_right))(distance),
            lambda: random.choice((a.any, a.all, a.xor, a.bool))(),
            lambda: a.as_signed() if len(a) else a,
            lambda: a.as_unsigned(),
            lambda: a[low:high],
            lambda: a[low:high],
            lambda: a[:: random.choice((-1, 2, 3))],
            lambda: self.cut(a, 8).replicate(random.randrange(9)),
            lambda: Cat(a, b),
            lambda: Mux(self.value(depth), a, b),
            lambda: Mux(self.narrow(1, depth), a, b),
            lambda: (c := self.cut(a, 5)).matches(*self.patterns(len(c))),
            lambda: self.tidy(a).bit_select(self.narrow(8, depth), random.choice(WIDTHS)),
            lambda: self.tidy(a).word_select(self.narrow(3, depth), random.randint(1, 33)),
            lambda: Array([a, b, self.value(0)])[self.narrow(2, depth)].as_value(),
        )
        return self.cut(random.choice(choices)(), 150)

    def tidy(self, value):
        """Amaranth 0.5's simulator reads stray bits past the end of `~x` or `x.as_signed()`."""
        return value | Const(0, value.shape())

    @staticmethod
    def low(value):
        """Arithmetic is supported as long as no more than 64 bits of its result are used."""
        if len(value) <= 64:
            return value
        return value[:64].as_signed() if value.shape().signed else value[:64]

    def target(self, signals):
        random, whole = self.random, self.random.choice(signals)
        low, high = sorted(random.randint(0, len(whole)) for _ in range(2))
        others = [signal for signal in signals if signal is not whole]
        choices = (
            lambda: whole[low:high],
            lambda: Cat(whole[low:high], *others[:1]),
            lambda: whole.bit_select(self.narrow(4), random.randint(1, 9)),
            lambda: whole.word_select(self.narrow(2), random.randint(1, 17)),
            lambda: Array(signals)[self.narrow(2)],
        )
        return random.choice(choices)() if self.chance(0.35) else whole

    def statements(self, m, domain, signals, depth=2):
        random = self.random

        def inner():
            self.statements(m, domain, signals, depth - 1)

        for _ in range(random.randint(1, 2)):
            kind = random.choice(("assign", "if", "switch")) if depth else "assign"
            if kind == "assign":
                m.d[domain] += self.target(signals).eq(self.value(random.randint(0, 3)))
            elif kind == "if":
                with m.If(self.narrow(random.choice((1, 1, 70)))):
                    inner()
                if self.chance(0.3):
                    with m.Elif(self.narrow(2)):
                        inner()
                if self.chance(0.5):
                    with m.Else():
                        inner()
            else:
                subject = self.narrow(random.randint(1, 4))
                with m.Switch(subject):
                    for _ in range(random.randint(1, 4)):
                        with m.Case(*self.patterns(len(subject))):
                            inner()
                    if self.chance(0.5):
                        with m.Default():
                            inner()

    def logic(self, m):
        signals = [self.signal() for _ in range(self.random.randint(1, 3))]
        for signal in signals:
            if self.chance(0.7):
                m.d.comb += signal.eq(self.value())
        self.statements(m, "comb", signals, self.random.randint(0, 2))
        self.pool += signals

    def carry_chain(self, m):
        """Words that feed each other, though no bit feeds itself."""
        width = self.random.randint(2, 8)
        a, b, total, carry = Signal(width), Signal(width), Signal(width), Signal(width + 1)
        m.d.comb += [a.eq(self.value(1)), b.eq(self.value(1)), carry[0].eq(self.value(1))]
        chosen = Mux(self.narrow(1, 0), carry[:-1], ~carry[:-1])
        m.d.comb += [carry[1:].eq(a & b | (a ^ b) & chosen), total.eq(a ^ b ^ carry[:-1])]
        self.pool += [total, carry]
        self.seen += [total, carry]

    def memory(self, m):
        random, depth = self.random, self.random.choice((1, 2, 3, 4, 5, 8, 11))
        shape = self.shape((1, 3, 8, 12, 32, 33, 48, 64))
        contents = [self.constant(shape).value for _ in range(random.randint(0, depth))]
        m.submodules += (memory := Memory(shape=shape, depth=depth, init=contents))
        lanes = [shape.width // n for n in (1, 2, 3, 4) if shape.width % n == 0]
        writers = [
            memory.write_port(granularity=None if shape.signed else random.choice(lanes))
            for _ in range(random.choice((0, 1, 1, 2, 3)))
        ]
        for _ in range(random.randint(1, 3)):
            if self.chance(0.4):
                port = memory.read_port(domain="comb")
            else:
                transparent = random.sample(writers, random.randint(0, len(writers)))
                transparent.sort(key=writers.index)  # the order counts when two writes collide
                port = memory.read_port(transparent_for=transparent)
                if self.chance(0.5):
                    m.d.comb += port.en.eq(self.value(1))
            m.d.comb += port.addr.eq(self.value(1))
            self.pool.append(port.data)
            self.seen.append(port.data)
        for port in writers:
            m.d.comb += [part.eq(self.value(1)) for part in (port.addr, port.data, port.en)]

    def machine(self, m, registers):
        states = [f"S{n}" for n in range(self.random.randint(1, 5))]
        with m.FSM(init=self.random.choice(states)) as fsm:
            for state in states:
                with m.State(state):
                    self.statements(m, "sync", registers, 1)
                    m.next = self.random.choice(states)
                    with m.If(self.narrow(1)):
                        m.next = self.random.choice(states)
        self.seen += [fsm.ongoing(state) for state in states]

    def design(self):
        random = self.random
        inputs = {f"in{n}": Signal(self.shape()) for n in range(4)}
        inputs |= {"mode": Signal(2), "flag": Signal()}
        groups = [[self.signal() for _ in range(random.randint(1, 3))] for _ in range(2)]
        self.pool += [*inputs.values(), *groups[0], *groups[1]]

        modules = [Module() for _ in range(random.randint(1, 3))]
        for _ in range(random.randint(1, 4)):
            add = random.choice((self.logic, self.logic, self.logic, self.memory, self.carry_chain))
            add(random.choice(modules))
        for registers in groups:
            m = random.choice(modules)
            for register in registers:
                if self.chance(0.5):
                    m.d.sync += register.eq(self.value())
            if self.chance(0.5):
                self.machine(m, registers)
            else:
                self.statements(m, "sync", registers)
        for n, m in enumerate(modules[1:], 1):
            if self.chance(0.3):
                m = random.choice((ResetInserter, EnableInserter))(self.narrow(2).all())(m)
            random.choice(modules[:n]).submodules += m

        probes = {
            f"out{n}_{low}": value[low : low + 64]
            for n, value in enumerate(self.seen)
            for low in range(0, max(len(value), 1), 64)
        }
        probes |= {"until": self.narrow(4) == 5, "event": self.narrow(1)}
        until = "until" if self.chance(0.3) else None
        return Design(modules[0], inputs, probes, until, "event", list(probes)[:3])


def traced(simulator):
    """Each probe's values in the cycles of the latest run."""
    trace, step = simulator.trace, simulator.row_size
    return {name: trace[probe.place :: step].tolist() for name, probe in simulator.probes.items()}


def exercise(simulator, design, seed, *, held=(), record=False, runs=40):
    """Poke and clock at random, with the inputs in `held` at 0. Returns all that could be seen."""
    random, seen = Random(seed), []
    simulator.reset()
    for run in range(runs):
        for name, signal in design.inputs.items():
            if random.random() < 0.6:
                simulator.poke(name, 0 if name in held else number(random, len(signal)))
        simulator.tracing = simulator.logging = record
        seen.append((f"before run {run}", {name: simulator.peek(name) for name in design.probes}))
        done = simulator.run(random.choice((0, 1, 1, 1, 2, 3, 6)))
        seen.append((f"run {run}", (done, simulator.finished)))
        if record:
            seen.append((f"trace of run {run}", traced(simulator)))
            seen.append((f"events of run {run}", simulator.events.tolist()))
        seen.append((f"after run {run}", {name: simulator.peek(name) for name in design.probes}))
    return seen


def compare(design, seed):
    """The plain code, and code trained on like and on unlike work, must all do as Amaranth does."""
    random = Random(seed)
    held = [name for name in design.inputs if random.random() < 0.3]
    standard, circuit = Interpreted(design), circuit_of(design)

    def trained(**how):
        def train(simulator):
            exercise(simulator, design, seed + 1, **how)

        return Compiled(build_circuit(circuit, design, train))

    def agree(simulator, expected, **how):
        actual = exercise(simulator, design, seed, **how)
        for (when, want), (_, got) in zip(expected, actual, strict=True):
            assert got == want, f"design {seed}, {when}: expected {want}, got {got}"

    recorded = exercise(standard, design, seed, record=True)
    agree(Compiled(build_circuit(circuit, design)), recorded, record=True)
    unrecorded = [entry for entry in recorded if not entry[0].startswith(("trace", "events"))]
    agree(trained(runs=4), unrecorded)  # so short that most situations are new to it
    well_trained = trained(held=held, runs=150)
    agree(well_trained, unrecorded)
    agree(well_trained, exercise(standard, design, seed, held=held), held=held)
