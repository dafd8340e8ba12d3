"""Proves that a fault can never be seen, with the model checker ABC.

The sound core and the faulty one get the same inputs from power-on, for ever. The host may do
anything that `ports.py` allows, except write a register in the cycle of `start`. Memory may give
any word at all, as long as both cores get the same one when they ask for the same address.
"""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from gates import HIGH, Gates, Word, constant, fitted

from sm213.engine.layout import EXTERNAL_RAM
from sm213.engine.netlist import Circuit
from sm213.model.reference import EFFECT_FIELDS

#: A core's behaviour: the probes that count, by when they do.
_SEEN = {
    "always": ["retired.valid", "rig.stopped", "bus.write", *(f"registers.r{n}" for n in range(8))],
    "retiring": [f"rig.effect.{field}" for field in EFFECT_FIELDS],
    "storing": ["rig.word", "bus.write_data", "bus.device"],
    "stopped": ["rig.pc"],
    "reading back": ["register_file.values_0"],
    "losing a cycle": ["hazards.memory_bubble"],
}
#: The host meddles only when this many inputs are low, so ABC's random runs get the core going.
_RARITY = 5
SECONDS = 120


class _Copy:
    """One core in gates: its probes, and what each register and row of memory will hold next."""

    def __init__(self, g: Gates, circuit: Circuit, state: dict, memories: dict) -> None:
        updates = [e for e in circuit.effects if e.op == "update" and e.param != "read_data"]
        writes = [e for e in circuit.effects if e.op == "write" and e.param[0] != EXTERNAL_RAM]
        probes = {n: circuit.probes[n] for ns in _SEEN.values() for n in ns if n in circuit.probes}
        roots = [*probes.values(), *(node for e in (*updates, *writes) for node in e.args)]
        words = g.words(roots, state, memories)

        self.probes = {name: words[node] for name, node in probes.items()}
        self.next = state | {update.param: words[update.args[0]] for update in updates}
        self.rows = {(name, n): row for name in memories for n, row in enumerate(memories[name])}
        for write in writes:
            enable, address, data, mask = (words[node] for node in write.args)
            name, width = write.param
            for n in range(len(memories[name])):
                hit = g.both(enable[0], g.differ(address, constant(n)) ^ 1)
                bits = zip(
                    fitted(mask, width), fitted(data, width), self.rows[name, n], strict=True
                )
                self.rows[name, n] = [g.mux(g.both(hit, on), [a], [b])[0] for on, a, b in bits]


def _miter(sound: Circuit, faulty: Circuit, at_once: bool) -> bytes:
    """Both cores, and one output that is high when they behave differently."""
    g = Gates()

    def stored(width: int, initial: int = 0) -> Word:
        return g.input(width) if at_once else g.register(width, initial)

    inputs = {name: g.input(sound.state[name].width) for name in sound.inputs}
    (start,), (pausing,), (was_stopped,) = inputs["start"], stored(1), stored(1)
    for name in ("write_pc", "write_register"):
        inputs[name] = [g.any([start, *g.input(_RARITY)]) ^ 1]
    inputs["pause"] = [g.either(g.any(g.input(_RARITY)) ^ 1, pausing)]

    # The two share a register file, and any disagreement on what to put in it is a difference.
    memories = {
        name: [stored(shape.width, shape.contents.get(n, 0)) for n in range(shape.depth)]
        for name, shape in sound.memories.items()
        if name != EXTERNAL_RAM
    }
    own = {name: shape for name, shape in sound.state.items() if name not in inputs}
    state = {name: stored(*shape) for name, shape in own.items()}
    other_state = state if at_once else {name: stored(*shape) for name, shape in own.items()}
    one = _Copy(g, sound, state | inputs, memories)
    other = _Copy(g, faulty, other_state | inputs, memories)

    def differ(name: str) -> int:
        return g.differ(one.probes.get(name, []), other.probes.get(name, []))

    (valid,), (stopped,), (write,) = (one.probes[name] for name in _SEEN["always"][:3])
    when = {"always": HIGH, "retiring": valid, "storing": write, "stopped": stopped}
    when["reading back"] = g.both(stopped, was_stopped)
    when["losing a cycle"] = g.any([valid, stopped, inputs["pause"][0]]) ^ 1
    differences = [g.both(when[key], g.any(map(differ, _SEEN[key]))) for key in _SEEN]
    differences += [g.differ(row, other.rows[key]) for key, row in one.rows.items()]
    if at_once:
        differences += [g.differ(one.next[name], other.next[name]) for name in own]
        return g.aiger(g.any([*differences, differ("rig.word")]))

    word = g.input(32)
    other_word = g.mux(differ("rig.word"), g.input(32), word)
    for copy, registers, read in ((one, state, word), (other, other_state, other_word)):
        copy.next["read_data"] = g.mux(write, registers["read_data"], read)
        for name, register in registers.items():
            g.load(register, copy.next[name])
    for (name, n), row in one.rows.items():
        g.load(memories[name][n], row)
    g.load([pausing], [g.both(inputs["pause"][0], stopped ^ 1)])
    g.load([was_stopped], [stopped])
    return g.aiger(g.any(differences))


def find_abc() -> str | None:
    return next(filter(None, map(shutil.which, ("berkeley-abc", "yosys-abc"))), None)


def are_equivalent(
    sound: Circuit, faulty: Circuit, *, at_once: bool = False, seconds: float = SECONDS
) -> bool | None:
    """True if proved; False if some inputs tell them apart; None if ABC gave up.

    `at_once` asks a quicker and stricter question: from any state at all, reachable or not, do the
    two go to the same state?
    """
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "miter.aig").write_bytes(_miter(sound, faulty, at_once))
        prove = "iprove" if at_once else "dprove"
        command = [find_abc(), "-c", f"read miter.aig; {prove}; write_status verdict"]
        try:
            subprocess.run(command, cwd=folder, capture_output=True, timeout=seconds, check=True)
        except subprocess.TimeoutExpired:
            return None
        verdict = (folder / "verdict").read_text().split()[0]
    return {"snl_UNSAT": True, "snl_SAT": False, "snl_UNK": None}[verdict]
