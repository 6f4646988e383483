"""The `landmark` command: what has to happen outside a dbt build."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from landmark import __version__
from landmark.errors import Refusal

# Each with its module in `landmark.commands`.
COMMANDS = {
    "init": "init",
    "check": "check",
    "run": "run",
    "try": "tries",
    "replay": "replay",
    "restore": "restore",
    "erase": "erase",
    "sources": "sources",
}


def main(words: Sequence[str] | None = None) -> None:
    words = sys.argv[1:] if words is None else words
    parser = argparse.ArgumentParser(prog="landmark")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", required=True)
    # Importing them all takes seconds, which only the list of commands is worth.
    for name in [each for each in words[:1] if each in COMMANDS] or COMMANDS:
        command = import_module(f"landmark.commands.{COMMANDS[name]}")
        help_text = command.__doc__ or ""
        own = subparsers.add_parser(name, help=help_text.split("\n")[0], description=help_text)
        command.add_arguments(own)
        own.set_defaults(run=command.run)
    arguments = parser.parse_args(words)
    try:
        sys.exit(arguments.run(arguments))
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(2)
