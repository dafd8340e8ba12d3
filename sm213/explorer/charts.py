"""A stretch of cycles: as waveforms, and as a chart of the stage that each instruction is in."""

from itertools import groupby

from sm213.debugger import signals
from sm213.debugger.session import Session
from sm213.explain.cycle import STAGES
from sm213.sim import instruction_probe
from sm213.sim.result import LOSSES

from .fields import Json

#: What the waveform strip shows at first.
FIRST_SIGNALS = {
    "multicycle": ["instruction", "control_unit.state", "bus.address", "register_file.write"],
    "pipelined": ["execute.instruction", "bus.address", "hazards.stall", "register_file.write"],
}


def following(start: int, span: int, now: int) -> range:
    """The cycles to show. They stay put while the present is among them."""
    if not start <= now < start + span:
        start = max(now - (span // 4 if now < start else 3 * span // 4), 0)
    return range(start, start + span)


def waves(session: Session, names: list[str], cycles: range) -> Json:
    """For each signal, its runs of equal values: [cycles, value, text]."""
    probes = signals.probes(session)
    lanes = []
    for name, values in signals.window(session, names, cycles).items():
        probe = probes[name]
        runs = [
            (len(list(run)), value, signals.meaning(name, probe, value) or f"{value:x}")
            for value, run in groupby(values)
        ]
        lanes.append({"name": name, "width": probe.width, "runs": runs})
    return {"start": cycles.start, "span": len(cycles), "lanes": lanes}


def _new_row(rows: list[Json], address: int) -> Json:
    rows.append({"address": address, "cells": []})
    return rows[-1]


def _multicycle(session: Session, cycles: range) -> tuple[list[Json], list[Json]]:
    names = ["control_unit.state", "instruction", "pc.value", "ir.address"]
    states = signals.probes(session)[names[0]].names
    rows: list[Json] = []
    columns = signals.window(session, names, cycles).values()
    for cycle, state, shown, pc, address in zip(cycles, *columns, strict=False):
        stage = states[state].lower()
        if stage == "fetch" or (not rows and stage != "stopped"):
            _new_row(rows, pc if stage == "fetch" else address)
        if stage != "stopped":
            rows[-1]["text"] = instruction_probe.describe(shown)
            rows[-1]["cells"].append({"cycle": cycle, "stage": stage, "fate": ""})
    return rows, []


def _pipelined(session: Session, cycles: range) -> tuple[list[Json], list[Json]]:
    names = [f"{stage}.{part}" for stage in STAGES for part in ("instruction", "pc")]
    names += [f"hazards.{name}" for name in ("stall", "jump", "flush", "stopped", "memory_bubble")]
    bubbles = signals.probes(session)["hazards.memory_bubble"].names
    rows: list[Json] = []
    lost = []
    held: dict[str, Json | None] = {}  # the row that each stage is expected to have
    columns = signals.window(session, names, cycles).values()
    for cycle, *values in zip(cycles, *columns, strict=False):
        now = dict(zip(names, values, strict=True))
        stall, jump, flush = now["hazards.stall"], now["hazards.jump"], now["hazards.flush"]
        for stage in reversed(STAGES):
            row, address = held.get(stage), now[f"{stage}.pc"]
            if not (shown := now[f"{stage}.instruction"]):
                held[stage] = row if stage == "fetch" else None
                continue
            if row is None or row["address"] != address:
                row = held[stage] = _new_row(rows, address)
            fate = ""
            if stage != "memory":
                fate = "flush" if flush or (jump and stage == "fetch") else "stall" if stall else ""
            row["text"] = instruction_probe.describe(shown)
            row["cells"].append({"cycle": cycle, "stage": stage, "fate": fate})
        if not (now["memory.instruction"] or now["hazards.stopped"]):
            why = bubbles[now["hazards.memory_bubble"]]
            lost.append({"cycle": cycle, "why": why, "text": LOSSES[why]})

        if flush:
            held = {}
        elif stall:
            held["memory"] = None
        elif jump:
            held = {"memory": held["execute"]}
        elif now["fetch.instruction"]:
            held = {"memory": held["execute"], "execute": held["fetch"]}
        else:
            held = {"memory": held["execute"], "fetch": held["fetch"]}
    return rows, lost


def stages(session: Session, cycles: range) -> Json:
    """A row for each instruction that entered the core, and the cycles that retired none."""
    is_pipelined = "hazards.stall" in signals.probes(session)
    rows, lost = (_pipelined if is_pipelined else _multicycle)(session, cycles)
    return {"start": cycles.start, "span": len(cycles), "rows": rows, "lost": lost}


def occupants(values: dict[str, int]) -> dict[str, int]:
    """The address of the instruction in each stage of a pipeline that has one."""
    return {stage: values[f"{stage}.pc"] for stage in STAGES if values.get(f"{stage}.instruction")}
