"""The command line."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from placeopt import PlaceoptError, __version__
from placeopt.cli.terminal import INTERRUPTED, remark

_COMMANDS = ("solve", "blend", "score", "batch", "train", "chains", "cloze", "fetch")
_BAD_INPUT, _CLOSED_PIPE = 2, 141


class _Commands(click.Group):
    """Imports a command only when it is needed, and turns what can go wrong into an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name, click's suggestion needs to know them all.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            self.add_command(getattr(import_module(f"{__name__}.{name}"), name))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again on exit.
            ctx.exit(_CLOSED_PIPE)
        except (PlaceoptError, OSError, MemoryError) as error:
            remark(f"Error: {str(error) or 'out of memory'}")
            ctx.exit(_BAD_INPUT)
        except KeyboardInterrupt:
            remark("Interrupted.")
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="placeopt")
def main() -> None:
    """Put new events into a script: drop those that do not belong, and place the rest where they fit best.

    \b
    Examples:
      placeopt solve
      placeopt solve cinema.txt --insert "audience buys popcorn"
      placeopt blend cinema.txt lecture.txt --map lecture=movie
      placeopt score cinema.txt

    Exit status: 0 done, 1 no placement, 2 bad input, 130 interrupted.
    """
