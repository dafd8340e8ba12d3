"""A call may change every register, so values wait in the frame until they are needed again.

The variables in scope are saved even if they are never used again, so that a debugger can show
each caller's. `register` variables are exempt.
"""

from collections import Counter

from .ir import Block, Op, Reg, Routine, clobbers_all, in_path_order, live_after, liveness, weight
from .tree import Visible


def save_around_calls(routine: Routine) -> None:
    if any(map(clobbers_all, routine.ops())):
        _insert_saves(routine, _unsaved(routine, liveness(routine.blocks)))
    if routine.homes:
        _insert_restores(routine)


def _wanted(routine: Routine, live: dict[Block, set[Reg]]) -> dict[Op, set[Reg]]:
    """For each call, what should outlast it."""
    wanted = {}
    for block in routine.blocks:
        now = live_after(block, live)
        for op in reversed(block.ops):
            now.discard(op.d)
            if clobbers_all(op):
                visible = op.statement.visible if op.name == "call" else None
                wanted[op] = now | _in_scope(routine, visible) - {op.d}
            now.update(op.args)
    return wanted


def _in_scope(routine: Routine, visible: Visible) -> set[Reg]:
    found = set()
    while visible:
        symbol, visible = visible
        if symbol in routine.variables and not symbol.register:
            found.add(routine.variables[symbol])
    return found


def _unsaved(routine: Routine, live: dict[Block, set[Reg]]) -> dict[Op, set[Reg]]:
    """For each call, which of those may have been assigned since the call before."""
    wanted = _wanted(routine, live)
    lasting = set().union(*wanted.values())
    changed: dict[Block, set[Reg]] = {block: set() for block in routine.blocks}
    unsaved = {}
    waiting = routine.blocks[::-1]
    while waiting:
        block = waiting.pop()
        now = changed[block] & live[block]
        if len(now) < len(changed[block]):
            now |= changed[block] & _in_scope(routine, block.ops[0].statement.visible)
        for op in block.ops:
            if op in wanted:
                unsaved[op], now = now & wanted[op], set()
            if op.d in lasting:
                now.add(op.d)
        for following in block.next:
            if not now <= changed[following]:
                changed[following] |= now
                waiting.append(following)
    return unsaved


def _insert_saves(routine: Routine, unsaved: dict[Op, set[Reg]]) -> None:
    """Save a value after each assignment or before each call, whichever happens less often."""
    saving: Counter[Reg] = Counter()
    for call, registers in unsaved.items():
        for register in registers:
            saving[register] += weight(call)
    for op in routine.ops():
        if op.d in saving:
            saving[op.d] -= weight(op)
    at_once = {register for register, gain in saving.items() if gain >= 0}

    def save(register: Reg, beside: Op) -> Op:
        return Op("save", 0, (register,), (routine.home(register), 0), beside.statement)

    for block in routine.blocks:
        ops = []
        for op in block.ops:
            if op in unsaved:
                ops += [save(register, op) for register in sorted(unsaved[op] - at_once)]
            ops.append(op)
            if op.d in at_once:
                ops.append(save(op.d, op))
        block.ops = ops


def _insert_restores(routine: Routine) -> None:
    """Load a saved value, or a parameter, as late as possible, but before paths join."""
    live = liveness(routine.blocks, across_calls=False)
    held_after: dict[Block, set[Reg]] = {}
    for block, parent in in_path_order(routine.blocks):
        held = set(held_after[parent] if parent else live[block] if block.entries else ())
        joined = {r for following in block.next if following.entries > 1 for r in live[following]}
        ops = []
        for op in block.ops:
            for register in (*op.args, *sorted(joined)) if op is block.ops[-1] else op.args:
                if register not in held and register in routine.homes:
                    ops.append(
                        Op("restore", register, (), (routine.homes[register], 0), op.statement)
                    )
                    held.add(register)
            ops.append(op)
            if clobbers_all(op):
                held = set()
            if op.d in routine.homes:
                held.add(op.d)
        block.ops, held_after[block] = ops, held
