"""Commands about plug-ins."""

from collections.abc import Callable
from typing import Annotated

from typer import Argument, Exit, Option

from unerase.cli.options import Plugins, complain


def list_plugins(plugins: Plugins = None) -> None:
    """List the decoders, channels, codes and scenarios, and where each comes from."""
    from unerase.plugins import Registry
    from unerase.simulator.report.catalogue import show_catalogue

    registry = Registry.discover(plugins or [])
    show_catalogue(registry)
    complain(registry.problems)
    raise Exit(1 if registry.problems else 0)


def check(
    names: Annotated[list[str], Argument(metavar="NAME...", help="Decoders, channels or codes.")],
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Check it with this option.")
    ] = None,
    plugins: Plugins = None,
    timeout_s: Annotated[float, Option(help="A check that takes longer counts as a hang.")] = 30,
) -> None:
    """Test that a plug-in keeps its contract."""
    from unerase.plugins import Registry
    from unerase.simulator.report.catalogue import show_findings
    from unerase.simulator.running.checking import candidates, examine
    from unerase.simulator.running.progress import Progress
    from unerase.simulator.scenario.overrides import parse_assignment

    registry = Registry.discover(plugins or [])
    complain(registry.problems)
    if registry.problems and not all(map(registry.named, names)):
        complain(
            f"{name!r} cannot be checked: it did not load." for name in names if not registry.named(name)
        )
        raise Exit(1)
    options = dict(map(parse_assignment, assignments or []))
    chosen = [plugin for name in names for plugin in candidates(name, options, registry)]
    passed = show_findings(examine(chosen, timeout_s, Progress("checking").compiling))
    raise Exit(0 if passed and not registry.problems else 1)


COMMANDS: dict[str, Callable[..., None]] = {"list": list_plugins, "check": check}
