"""Commands that run scenarios."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from unerase.cli.options import Assignments, Plugins, Seed, Workers, complain
from unerase.text.errors import printable

if TYPE_CHECKING:
    from unerase.simulator.scenario.scenario import Scenario

ScenarioName = Annotated[
    str, Argument(metavar="SCENARIO", help="A TOML file, or a bundled name such as demo.")
]
_INTERRUPTED = 130


def run(
    scenario: ScenarioName,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where results go. [default: results/NAME]")
    ] = None,
    seed: Seed = None,
    workers: Workers = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
) -> None:
    """Run a scenario and compare its decoders. Run again to resume."""
    from unerase.simulator.report import PAGE
    from unerase.simulator.report.terminal import show
    from unerase.simulator.running import runner

    loaded = _load(scenario, seed, assignments, plugins)
    folder = out or Path("results", loaded.name)
    results = runner.run(loaded, folder, workers=workers, scheduler=scheduler, progress=True)
    show(results)
    _say(f"\nReport: {folder / PAGE}\nTable:  {folder / 'results.csv'}")
    complain(results.problems)
    if results.interrupted:
        _say("Interrupted. The work so far is saved; run the same command to resume.")
    raise Exit(_INTERRUPTED if results.interrupted else 1 if results.problems else 0)


def report(folder: Annotated[Path, Argument(metavar="DIR", help="The folder of an earlier run.")]) -> None:
    """Show a run's results again, and redraw its page and plots."""
    from unerase.simulator.report import PAGE, redraw
    from unerase.simulator.report.terminal import show

    results = redraw(folder)
    show(results)
    _say(f"\nReport: {folder / PAGE}")
    for problem in [*results.problems, *["it was interrupted"] * results.interrupted]:
        _say(f"That run is incomplete: {problem}")


def replay(
    scenario: ScenarioName,
    trial: Annotated[int, Argument(metavar="TRIAL", help="A number from `failed_trials` in results.csv.")],
    at: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="The point, such as peb=30.")] = None,
    decoders: Annotated[list[str] | None, Option("--decoder", metavar="NAME", help="Only this one.")] = None,
    bits: Annotated[bool, Option("--bits", help="Print the bits too.")] = False,
    seed: Seed = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
) -> None:
    """Repeat one trial, and show what each decoder made of it."""
    from unerase.simulator.report.trial import show_replay
    from unerase.simulator.running import replay as replaying
    from unerase.simulator.running.progress import Progress
    from unerase.simulator.scenario.overrides import parse_assignment
    from unerase.text.jit import announcing_compilation

    loaded = _load(scenario, seed, assignments, plugins)
    complain(loaded.problems)
    with announcing_compilation(Progress(loaded.name).compiling):
        replayed = replaying.replay(loaded, trial, dict(map(parse_assignment, at or [])), decoders or [])
    show_replay(replayed, bits)
    raise Exit(1 if loaded.problems else 0)


def new(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Write it here instead of printing it.")
    ] = None,
) -> None:
    """Print a commented scenario to start from."""
    from unerase.simulator.scenario.starter import STARTER, write_starter

    if file is None:
        print(STARTER.read_text(encoding="utf-8"), end="")
    else:
        write_starter(file)
        _say(f"Edit {file}, then: unerase run {file}")


def schema(
    markdown: Annotated[bool, Option("--markdown", help="Print a reference of the keys instead.")] = False,
    plugins: Plugins = None,
) -> None:
    """Print a JSON Schema of scenario files, for editors."""
    import json

    from unerase.plugins import Registry
    from unerase.simulator.scenario.reference import key_reference
    from unerase.simulator.scenario.schema import scenario_schema

    registry = Registry.discover(plugins or [])
    text = key_reference(registry) if markdown else json.dumps(scenario_schema(registry), indent=1) + "\n"
    sys.stdout.buffer.write(text.encode())
    complain(registry.problems)
    raise Exit(1 if registry.problems else 0)


COMMANDS: dict[str, Callable[..., None]] = {
    "run": run,
    "report": report,
    "replay": replay,
    "new": new,
    "schema": schema,
}


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _load(
    name: str, seed: int | None, assignments: list[str] | None, plugins: list[Path] | None
) -> "Scenario":
    from unerase.simulator.scenario.overrides import parse_assignment
    from unerase.simulator.scenario.scenario import Scenario

    overrides = dict(map(parse_assignment, assignments or []))
    return Scenario.load(name, overrides if seed is None else overrides | {"seed": seed}, plugins or [])
