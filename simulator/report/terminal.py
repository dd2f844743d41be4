"""Results in the terminal."""

from rich.console import Console

from unerase.simulator.results.results import Results


def show(results: Results, console: Console) -> None:
    for row in results.rows:
        console.print(
            [row[key] for key in results.keys],
            row["decoder"],
            row["trials"],
            f"{100 - 100 * row['failure_rate']:.2f}",
            row.get("published_percent"),
            row["seconds"],
        )
