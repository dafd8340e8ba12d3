"""The debugger's session: stepping, points, history, input and output, and signals."""

import io
import random

import pytest

import sm213
from sm213.asm.isa import FORMS, Stop, form_of
from sm213.debugger import history, signals
from sm213.debugger import session as sessions
from sm213.debugger.console import NoInputYet, Tape
from sm213.debugger.points import Hit, Point, Points, Retirement, heads_using
from sm213.debugger.session import Goal, Session
from sm213.debugger.targets import Simulation, Target
from sm213.model.random_programs import random_program
from sm213.model.reference import ABSENT, Model
from sm213.sim.cores import CORES
from sm213.sim.model_machine import ModelMachine

pytestmark = pytest.mark.parametrize("core", CORES)

ECHO = sm213.assemble("""
.pos 0x100
loop:  ld $0, r0
       ld $text, r1
       ld $3, r2
       sys $0
got:   inc r0
       beq r0, done
       dec r0
       mov r0, r2
       ld $1, r0
       sys $1
       br loop
done:  halt
.pos 0x1000
text:  .long 0
""")
COUNT = sm213.assemble("""
.pos 0x100
       ld $total, r1
       ld $300000, r2
loop:  inc r0
       st r0, (r1)
       dec r2
       bgt r2, loop
       inc r3
idle:  inc r4
       br idle
.pos 0x1000
total: .long 0
""")


@pytest.fixture
def crowded(monkeypatch):
    """Checkpoints at nearly every handover, and few of them, so that short runs thin them out."""
    monkeypatch.setattr(sessions, "SPACING", 0)
    monkeypatch.setattr(sessions, "STRIDE", 37)
    monkeypatch.setattr(history, "MOST_CHECKPOINTS", 6)


def scrambled(seed):
    return sm213.assemble(random_program(seed, pieces=30, repeats=2, may_fault=False))


def state(session):
    machine = session.machine
    memory = hash(machine.read(0, 0x10000))
    counts = machine.cycles, machine.instructions
    return machine.pc, machine.registers, memory, counts, session.stop, session.tape.output


def by_cycles(session):
    states = [state(session)]
    while not session.stop:
        session.step_cycle()
        states.append(state(session))
    return states


@pytest.mark.parametrize("seed", range(3))
def test_stepping_and_running_agree(core, seed):
    program = scrambled(seed)
    ran, stepped = sm213.debug(program, core=core), sm213.debug(program, core=core)
    assert ran.run().reason == "stop"
    while stepped.step().reason == "done":
        pass
    plain = sm213.run(program, core=core)
    assert (ran.cycles, ran.machine.registers) == (plain.cycles, plain.registers)
    assert state(ran) == state(stepped) == by_cycles(sm213.debug(program, core=core))[-1]


@pytest.mark.parametrize("program", [scrambled(4), ECHO], ids=["random", "echo"])
def test_any_cycle_can_be_revisited(core, program, crowded):
    session = sm213.debug(program, core=core, stdin="one, two, three")
    states, rng = by_cycles(session), random.Random(1)
    for cycle in (rng.randrange(len(states)) for _ in range(40)):
        session.go_to(cycle)
        assert state(session) == states[cycle]
    assert len(session.history.checkpoints) == 6
    with pytest.raises(sm213.InputError, match="the run so far"):
        session.go_to(len(states))


def test_stepping_back_retraces_each_step(core):
    session = sm213.debug(ECHO, core=core, stdin="hello")
    states = [state(session)]
    while not session.stop:
        session.step()
        states.append(state(session))
    for expected in reversed(states[:-1]):
        assert session.step_back().reason == "done"
        assert state(session) == expected
    assert session.step_back().reason == "start"


def test_input_and_output_happen_once(core):
    pieces, written = [b"", b"de", b"abc"], []
    tape = Tape(lambda size: pieces.pop(), written.append)
    session = Session(Simulation(CORES[core]), ECHO, tape)
    session.run()
    end = state(session)
    assert session.run_back().reason == "start" and tape.output == b""
    session.run()
    assert state(session) == end and written == [b"abc", b"de"]


def test_an_edit_in_the_past_replaces_the_future(core):
    session = sm213.debug(ECHO, core=core, stdin="abcdef")
    session.run()
    session.points = {Point("execute", ECHO.labels["got"])}
    for _ in range(3):
        assert session.run_back().reason == "hit"
    session.points = set()
    session.write(ECHO.labels["text"], b"X")
    assert session.furthest == session.cycles
    session.run()
    assert session.tape.output == b"Xbcdef"


def test_edits_take_effect_as_in_the_model_and_are_replayed(core, crowded):
    program, rng = scrambled(5), random.Random(2)
    session, model = sm213.debug(program, core=core), Model()
    model.write(0, program.image())
    model.pc, states = program.entry, {}
    while not session.stop and len(states) < 150:
        if rng.random() < 0.3:
            before = session.machine.instructions
            session.step_cycle()  # an edit in mid-instruction goes back to that one's start
            if session.machine.instructions > before or session.stop:
                session.step_back()
            number, word = rng.randrange(8), rng.getrandbits(32)
            session.set_register(number, model.registers[number])
            session.set_word(0xFF00, word)
            model.write(0xFF00, word.to_bytes(4))
        states[session.cycles] = state(session)
        assert (session.machine.pc, session.machine.registers) == (model.pc, model.registers)
        assert session.read(0, 0x10000) == model.memory[:0x10000]
        session.step()
        if model.step()[-1] >= Stop.SYS_READ:
            model.registers = session.machine.registers
    for cycle in rng.sample(sorted(states), 30):
        session.go_to(cycle)
        assert state(session) == states[cycle]


def test_a_read_waits_for_input_without_losing_its_place(core):
    def nothing(size):
        raise NoInputYet

    session = Session(Simulation(CORES[core]), ECHO, Tape(nothing))
    assert session.run().reason == session.step().reason == "input"
    assert session.machine.pc == ECHO.labels["got"] - 2
    session.tape.feed(b"hi")
    assert session.run().reason == "input" and session.tape.output == b"hi"
    session.tape.feed(b"")
    session.run()
    assert session.halted and session.cycles == sm213.run(ECHO, core=core, stdin="hi").cycles


def all_hits(session):
    hits = []
    while not session.stop:
        outcome = session.run()
        hits += [(session.machine.instructions, outcome.hits)] * bool(outcome.hits)
    return hits


@pytest.mark.parametrize("seed", range(6, 9))
def test_the_tables_find_what_single_steps_on_the_model_find(core, seed):
    program, rng = scrambled(seed), random.Random(seed)
    model, effects = Model(), []
    model.write(0, program.image())
    model.pc = program.entry
    while not (effect := model.step())[-1]:
        effects.append(effect)
    points = {Point("execute", rng.choice(effects)[0]) for _ in range(3)}
    points |= {Point("read-register", seed % 3), Point("write-register", 1)}
    for *_, address, stored, _ in rng.sample([e for e in effects if e[6] != ABSENT], 4):
        points.add(Point("read" if stored == ABSENT else "write", address))

    fast, slow = sm213.debug(program, core=core), Session(Target(ModelMachine()), program)
    fast.points = slow.points = points
    hits = all_hits(fast)
    assert hits == all_hits(slow)
    assert {hit.point for _, found in hits for hit in found} == points
    assert fast.cycles == sm213.run(program, core=core).cycles

    for expected in reversed(hits[-15:]):
        outcome = fast.run_back()
        assert (fast.machine.instructions, outcome.hits) == expected


def test_register_points_know_each_form(core):
    def used(text):
        head = int.from_bytes(sm213.assemble(text).items[0].data[:2])
        touched = Retirement(0, head, False, False, 0).touched()
        return " ".join(f"{point.kind[0]}{point.at}" for point in touched)

    assert used("ld $1, r3") == "w3" and used("mov r1, r2") == "r1 w2"
    assert used("add r1, r2") == "r2 r1 w2" and used("st r1, (r2, r3, 4)") == "r2 r3 r1"
    assert used("a: bgt r4, a") == "r4" and used("shr $1, r5") == "r5 w5" and used("halt") == ""
    forms = {form_of(head) for head in heads_using(Point("read-register", 2))} - {None}
    silent = {"ld_immediate", "gpc", "br", "j", "halt", "sys", "nop"}
    assert {form.name for form in set(FORMS) - forms} == silent


def test_points_are_a_set(core):
    session, rng = sm213.debug(ECHO, core=core), random.Random(3)
    places = [Point(kind, at) for kind in ("execute", "read", "write") for at in (0, 4, 0xFFFFC)]
    places += [Point(kind, n) for kind in ("read-register", "write-register") for n in (0, 7)]
    plain = set()
    for point in rng.choices(places, k=100):
        for points in (plain, session.points):
            (points.discard if point in points else points.add)(point)
        assert session.points == plain == set(Points(session.points))
    with pytest.raises(sm213.InputError, match="no write point can be at 0x1001"):
        session.points.add(Point("write", 0x1001))


def test_a_system_call_touches_its_buffer(core):
    session, text = sm213.debug(ECHO, core=core, stdin="ab"), ECHO.labels["text"]
    session.points = {Point("write", text), Point("read", text), Point("write", text + 4)}
    assert [hits for _, hits in all_hits(session)] == [
        (Hit(Point("write", text), 0, 0x61620000),),
        (Hit(Point("read", text), 0x61620000, 0x61620000),),
    ]


def test_running_back_finds_the_last_of_very_many_hits(core):
    session, total = sm213.debug(COUNT, core=core), COUNT.labels["total"]
    assert session.run(6_000_000).reason == "limit"
    session.points = {Point("write", total)}
    assert session.run_back(1000).reason == "limit" and session.cycles == 5_999_000
    assert session.run_back().hits == (Hit(Point("write", total), 299_999, 300_000),)
    session.points = set()
    goal = Goal(addresses=frozenset([0x10C]), when=lambda: session.word(total) == 299_990)
    assert session.run_back(goal=goal).reason == "done" and session.machine.registers[2] == 10


def test_bounded_runs_back_miss_no_hit(core):
    session = sm213.debug(COUNT, core=core)
    session.points = {Point("execute", COUNT.labels["loop"])}
    forwards = [session.run() and session.cycles for _ in range(5)]
    for budget in (1, 2, 3, 7):
        session.go_to(forwards[-1])
        found = []
        while (outcome := session.run_back(budget)).reason != "start":
            found += [session.cycles] * (outcome.reason == "hit")
        assert found == forwards[-2::-1]


def test_a_long_run_keeps_few_checkpoints_and_one_near_its_end(core, monkeypatch):
    monkeypatch.setattr(sessions, "SPACING", 0)
    monkeypatch.setattr(sessions, "STRIDE", 1000)
    session = sm213.debug(COUNT, core=core)
    session.run(500_000)
    cycles = [checkpoint.snapshot.cycles for checkpoint in session.history.checkpoints]
    assert len(cycles) == history.MOST_CHECKPOINTS
    assert cycles[0] == 0 and session.cycles - cycles[-2] == 1000


def test_a_long_run_can_be_interrupted(core):
    session = sm213.debug(COUNT, core=core)
    session.keep_going = lambda: session.cycles == 0
    assert session.run().reason == "interrupted" and session.cycles == sessions.STRIDE


def test_signals_are_those_of_a_run(core, tmp_path):
    session = sm213.debug(ECHO, core=core, stdin="hello")
    seen = [signals.values(session)]
    while not session.stop:
        session.step_cycle()
        seen.append(signals.values(session))
    session.go_to(20)
    here = state(session)
    window = signals.window(session, seen[0], range(-5, 10**4))
    assert window == {name: [values[name] for values in seen] for name in seen[0]}

    signals.write_vcd(session, file := io.BytesIO(), range(10**4))
    sm213.run(ECHO, core=core, stdin="hello", vcd=tmp_path / "run.vcd")
    assert file.getvalue() == (tmp_path / "run.vcd").read_bytes()
    assert state(session) == here
