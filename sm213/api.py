"""The functions behind `sm213 run`, `sm213 debug` and `sm213 verilog`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

from .asm import InputError, Program
from .asm.isa import MEMORY_BYTES
from .machines import make_machine
from .programs import read_program
from .sim.cores import Core, find_core
from .sim.result import Result
from .sim.runner import EVERY_CYCLE, Options, run_on
from .sim.streams import Streams

if TYPE_CHECKING:
    from .debugger.session import Session

FilePath = str | os.PathLike[str]


def run(
    program: Program | FilePath,
    *,
    arguments: Sequence[str] = (),
    core: str | Core | None = None,
    engine: str = "compiled",
    port: str | None = None,
    stdin: str | bytes | IO[bytes] = b"",
    stdout: IO[bytes] | None = None,
    check: bool = False,
    max_cycles: int | None = None,
    vcd: FilePath | None = None,
    window: range = EVERY_CYCLE,
    trace: IO[str] | None = None,
) -> Result:
    """Run a program, or the file with this name, until it stops.

    `arguments` reach the `main` of a C file. `port` is the serial port of an FPGA board to run on,
    in place of a simulation. Without `core`, it is the board's core, or else `multicycle`.
    `stdout` receives the program's output as it is written; without it, the result holds it.
    `check` compares each instruction with the reference model. Without `max_cycles`, the limit is
    what the engine does in a few seconds. `vcd` names a waveform to write, of the cycles in
    `window`. `trace` receives a line for each instruction.

    A fault, a limit or a mismatch is a result. Bad input raises InputError.
    """
    if max_cycles is not None and max_cycles < 1:
        raise InputError(f"error: max_cycles must be at least 1, not {max_cycles}")
    if not window or window.start < 0 or window.step != 1:
        raise InputError(f"error: window must be a span such as range(1000, 1200), not {window}")
    if isinstance(stdin, str):
        stdin = stdin.encode()
    if not isinstance(program, Program):
        program = read_program(program, arguments=arguments)
    elif arguments:
        raise InputError("error: a Program already holds its arguments; give them to read_program")
    named, core = core is not None, find_core(core or "multicycle")
    options = Options(
        check=core if check else None,
        max_cycles=None if max_cycles is None else int(max_cycles),  # 1e6 is a float
        vcd=None if vcd is None else Path(vcd),
        window=EVERY_CYCLE[window.start : window.stop],
        trace=trace,
    )
    streams = Streams(stdin, stdout, None)
    if port is None:
        result = run_on(make_machine(core, engine), program, streams, options)
    elif check or vcd or trace or engine != "compiled":
        raise InputError("error: engine, check, vcd and trace need a simulation; leave out port")
    else:
        from .fpga.machine import BoardMachine

        with BoardMachine.open(port, core=core.name if named else None) as board:
            result = run_on(board, program, streams, options)
    if result.interrupted:
        raise KeyboardInterrupt
    return result


def debug(
    program: Program | FilePath, *, core: str | Core = "multicycle", stdin: str | bytes = b""
) -> "Session":
    """Load a program, or the file with this name, and stand before its first instruction."""
    from .debugger.session import Session
    from .debugger.targets import Simulation

    if not isinstance(program, Program):
        program = read_program(program)
    session = Session(Simulation(find_core(core)), program)
    if stdin:
        session.tape.feed(stdin.encode() if isinstance(stdin, str) else stdin)
    return session


def verilog(core: str | Core = "multicycle", *, memory_bytes: int = MEMORY_BYTES) -> str:
    """The core as Verilog, for a RAM of this size. The top module is `sm213_` and its name."""
    from .fpga.verilog import export

    return export(find_core(core), memory_bytes)
