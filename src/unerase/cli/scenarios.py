"""Commands that run scenarios."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from unerase.cli.options import Assignments, Plugins, Seed, Workers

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
    from rich.console import Console

    from unerase.simulator.report.terminal import show
    from unerase.simulator.running import runner

    loaded = _load(scenario, seed, assignments, plugins)
    folder = out or Path("results", loaded.name)
    results = runner.run(loaded, folder, workers=workers, scheduler=scheduler, progress=True)
    show(results, Console())
    for problem in results.problems:
        print(problem)
    raise Exit(_INTERRUPTED if results.interrupted else 1 if results.problems else 0)


COMMANDS = {"run": run}


def _load(
    name: str, seed: int | None, assignments: list[str] | None, plugins: list[Path] | None
) -> "Scenario":
    from unerase.simulator.scenario.overrides import parse_assignment
    from unerase.simulator.scenario.scenario import Scenario

    overrides = dict(map(parse_assignment, assignments or []))
    return Scenario.load(name, overrides if seed is None else overrides | {"seed": seed}, plugins or [])
