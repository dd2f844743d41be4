"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import sys

import typer

from unerase.cli import files, fragments, models, options, plugins, scenarios
from unerase.text.errors import InputError, printable

app = typer.Typer(
    help="Simulate worn storage of compressed text, and get it back with decoders that know the language.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(options.general)
for group in (scenarios, plugins, files, fragments, models):
    for name, command in group.COMMANDS.items():
        app.command(name)(command)


def main() -> None:
    """Exit status: 0 done, 1 ran but something failed, 2 bad input."""
    # Looking for cycles among the libraries' objects, as they load and again at exit, slows short runs.
    gc.set_threshold(100_000)
    try:
        app()
    except OSError as error:
        print(f"error: {printable(str(error))}. The output is incomplete.", file=sys.stderr)
        sys.exit(1)
    except Exception as error:
        from unerase.plugins import PluginError
        from unerase.simulator.running.watch import PluginFault

        if not isinstance(error, InputError | PluginFault | PluginError):
            raise
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()
