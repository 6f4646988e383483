"""The `landmark` command: what has to happen outside a dbt build."""

import argparse
import sys
from collections.abc import Sequence

from landmark import __version__
from landmark.commands import check, erase, replay, restore, run, sources
from landmark.errors import Refusal

COMMANDS = {
    "check": check,
    "run": run,
    "replay": replay,
    "restore": restore,
    "erase": erase,
    "sources": sources,
}


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="landmark")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        help_text = command.__doc__ or ""
        command.add_arguments(
            subparsers.add_parser(name, help=help_text.split("\n")[0], description=help_text)
        )
    arguments = parser.parse_args(words)
    try:
        sys.exit(COMMANDS[arguments.command].run(arguments))
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(2)
