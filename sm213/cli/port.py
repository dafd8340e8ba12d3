"""`--port`, for `sm213 run` and `sm213 debug`."""

import argparse

from sm213.asm import InputError, Program
from sm213.fpga.machine import BoardMachine
from sm213.sim.result import Result
from sm213.sim.runner import Options, run_on
from sm213.sim.streams import Streams

from .common import DefaultName, notify, show_status


def open_board(arguments: argparse.Namespace) -> BoardMachine:
    """The board at `--port`, which must have the core that `--core` names, if it is given."""
    core = None if isinstance(arguments.core, DefaultName) else str(arguments.core)
    return BoardMachine.open(arguments.port, show_status, core)


def run_on_board(
    arguments: argparse.Namespace, program: Program, streams: Streams, options: Options
) -> Result:
    """Refuse what only a simulation can do, and run the program on the board."""
    for option in ("check", "trace", "vcd"):
        if getattr(arguments, option):
            raise InputError(
                f"error: --{option} needs to see inside the CPU, so it needs a simulation; "
                "leave out --port"
            )
    if arguments.engine != "compiled":
        raise InputError("error: --engine picks a simulator and --port a board; give only one")

    with open_board(arguments) as board:
        notify(f"On {board.describe()}")
        try:
            result = run_on(board, program, streams, options)
        finally:
            show_status("")
    if retries := board.link.retries:
        times = "once" if retries == 1 else f"{retries:,} times"
        warning = (
            f"{arguments.port}: warning: a message was corrupted or lost {times}, and sent again. "
            "The result is not affected.\n"
        )
        result = result._replace(message=warning + result.message)
    return result
