"""Plug-ins in the terminal: which there are, and how they did in their checks."""

from collections.abc import Iterable
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from unerase.plugins import Registry
from unerase.plugins.registry import BUILT_IN, KINDS
from unerase.simulator.report.wording import BOUNDARIES_NOTE, line
from unerase.simulator.running.checking import Finding
from unerase.simulator.scenario.scenario import bundled_scenarios


def show_catalogue(registry: Registry) -> None:
    """A name is never broken across lines, so that it can be searched for and copied."""
    groups = {
        f"{kind.title()}s": [
            (
                plugin.name + " *" * (getattr(plugin, "needs_boundaries", False) is True),
                origin,
                plugin.summary(),
            )
            for plugin, origin in registry.of_kind(kind)
        ]
        for kind in KINDS
    }
    groups["Scenarios"] = [(name, BUILT_IN, _opening(path)) for name, path in bundled_scenarios().items()]
    console = Console()
    width = max(len(line(name)) for rows in groups.values() for name, _, _ in rows)
    for title, rows in groups.items():
        console.print(Text(title, "bold"))
        for name, origin, summary in rows:
            grid = Table.grid(padding=(0, 2))
            grid.add_column(width=width + 2, style="cyan", overflow="fold")
            grid.add_column(overflow="fold")
            grid.add_column(overflow="fold")
            # A long origin, such as a path, would squeeze the summary.
            short = origin == BUILT_IN
            grid.add_row(Text(f"  {line(name)}"), Text(line(origin)), *[Text(line(summary))] * short)
            if not short:
                grid.add_row("", Text(line(summary)))
            console.print(grid)
        console.print()
    console.print(Text(BOUNDARIES_NOTE))


def show_findings(findings: Iterable[Finding]) -> bool:
    """Print each as it comes. Returns whether all passed."""
    console, plugin, failures = Console(soft_wrap=True), "", 0
    for finding in findings:
        if finding.plugin != plugin:
            plugin = finding.plugin
            console.print(Text(line(plugin), "bold"))
        failures += bool(finding.problem)
        verdict = ("  FAILED  ", "bold red") if finding.problem else ("  ok      ", "green")
        console.print(
            Text.assemble(verdict, finding.check, f": {line(finding.problem)}" * bool(finding.problem))
        )
    console.print(Text(f"Checks that failed: {failures}" if failures else "All checks passed."))
    return not failures


def _opening(path: Path) -> str:
    """The first sentences of a scenario's opening comment."""
    comment = ""
    for text in path.read_text(encoding="utf-8").splitlines():
        if not text.startswith("#") or comment.endswith((".", "?")):
            break
        comment += text.removeprefix("#")
    return comment.strip()
