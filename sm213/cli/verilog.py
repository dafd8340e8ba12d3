"""`sm213 verilog`."""

import argparse
from pathlib import Path

from sm213.api import verilog
from sm213.asm import InputError
from sm213.asm.isa import MEMORY_BYTES
from sm213.programs import names_a_program

from .common import add_core, count, show_status, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_core(parser)
    parser.add_argument(
        "--memory",
        metavar="BYTES",
        type=count,
        default=MEMORY_BYTES,
        help="the size of the RAM that the core will have; it faults beyond it (default: 1 MiB)",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="where to write; without it, print"
    )


def main(arguments: argparse.Namespace) -> int:
    if names_a_program(arguments.output):
        raise InputError(f"{arguments.output}: error: that is a program's name; end it in .v")
    show_status("Running Yosys...")
    try:
        text = verilog(arguments.core, memory_bytes=arguments.memory)
    finally:
        show_status("")
    write_output(arguments.output, text.encode())
    return 0
