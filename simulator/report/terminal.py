"""Results in the terminal. Everything is printed as `Text`, so that users' words are never markup."""

import io
import re
from collections.abc import Iterable

from rich import table as rich_table
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from unerase.simulator.report import verdicts
from unerase.simulator.report.passages import Passage, passages
from unerase.simulator.report.tables import Table, all_tables
from unerase.simulator.report.wording import line, setting
from unerase.simulator.results.excerpt import LOST, Marked
from unerase.simulator.results.results import Results

_MOST_SECTIONS = 30
_WIDEST = 110
_STYLES = {"wrong": "bold red", "lost": "dim", "ok doubtful": "yellow", "wrong doubtful": "bold red"}
_LEGEND = {"lost": f"{LOST} unreadable", "wrong": "[wrong]", "doubtful": "word(?) doubted by the decoder"}


def show(results: Results, console: Console | None = None) -> None:
    """Print the tables, verdicts, notes and an excerpt."""
    console = console or Console()
    console.print(Text.assemble((line(results.name), "bold"), f" - {setting(results)}"))
    if not results.rows:
        console.print(Text("There are no results."))
        return
    for table in all_tables(results, full=False):
        print_table(table, console)
    _print_list(verdicts.TITLE, verdicts.verdicts(results)[:_MOST_SECTIONS], console)
    if found := passages(results):
        passage = max(found, key=Passage.interest)
        _print_title(f"An excerpt{' at ' * bool(passage.point)}{passage.point}", console)
        room = min(console.width, _WIDEST) - max(cell_len(version.name) for version in passage.versions)
        # The rest is for the marks.
        print_passage(passage.shortened(max(20, room - 14)), console)
    _print_list("Notes", verdicts.remarks(results), console)


def as_text(results: Results) -> str:
    """The tables, notes and any problems, without colour."""
    text = io.StringIO()
    console = Console(file=text, width=80, color_system=None, force_jupyter=False)
    console.print(Text(f"Results of {line(results.name)} - {setting(results)}"))
    for table in all_tables(results, full=False):
        print_table(table, console)
    _print_list("Notes", verdicts.remarks(results), console)
    _print_list("Problems", [*map(line, results.problems), *["Interrupted."] * results.interrupted], console)
    return text.getvalue().rstrip()


def print_table(table: Table, console: Console) -> None:
    """Sections are grids with the same widths, because a rich table has no cell that spans columns."""
    sections = table.sections[:_MOST_SECTIONS]
    cells = [table.columns, *(row for section in sections for row in section.rows)]
    widths = [
        max(cell_len(part) for cell in column for part in cell.split("\n"))
        for column in zip(*cells, strict=True)
    ]
    gap = 2 if sum(widths) + 2 * len(widths) <= console.width else 1
    widths[0] = max(8, min(widths[0], console.width - sum(widths[1:]) - gap * len(widths)))

    def print_rows(rows: list[list[str]], style: str = "") -> None:
        grid = rich_table.Table.grid()
        grid.add_column(width=widths[0], overflow="fold", vertical="bottom")
        for width in widths[1:]:
            grid.add_column(width=width + gap, justify="right", overflow="fold", vertical="bottom")
        for row in rows:
            grid.add_row(*map(Text, row), style=style)
        console.print(grid)

    _print_title(table.title, console)
    print_rows([table.columns], "bold")
    console.print(Text("─" * min(console.width, sum(widths) + gap * (len(widths) - 1))))
    for section in sections:
        if section.heading:
            console.print(Text(section.heading, "cyan"))
        print_rows(section.rows)
    if more := len(table.sections) - len(sections):
        console.print(Text(f"... and {more:,} more points, which the CSV files and the page have."))


def print_passage(passage: Passage, console: Console) -> None:
    """Marks are characters as well as colours, so that they survive a pipe."""
    grid = rich_table.Table.grid(padding=(0, 1))
    grid.add_column(style="bold", overflow="fold")
    grid.add_column(overflow="fold")
    for version in passage.versions:
        grid.add_row(Text(version.name), _marked(version.pieces))
    console.print(grid)
    used = {word for version in passage.versions for _, mark in version.pieces for word in mark.split()}
    if legend := [meaning for mark, meaning in _LEGEND.items() if mark in used]:
        console.print(Text("   ".join(legend), "dim"))


def _marked(pieces: Marked) -> Text:
    text = Text()
    for place, (piece, mark) in enumerate(pieces):
        # What is left of a partly unreadable word needs no second mark.
        broken = any(other == "lost" for _, other in pieces[max(0, place - 1) : place + 2])
        shown = line(re.sub("[\n\r\t]", " ", piece))
        shown = f"[{shown}]" if mark.startswith("wrong") else shown
        text.append(shown + "(?)" * (mark.endswith("doubtful") and not broken), _STYLES.get(mark))
    return text


def _print_title(title: str, console: Console) -> None:
    console.print(Text(f"\n{title}", "bold"))


def _print_list(title: str, sentences: Iterable[str], console: Console) -> None:
    grid = rich_table.Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    for sentence in sentences:
        grid.add_row(Text("-"), Text(sentence))
    if grid.row_count:
        _print_title(title, console)
        console.print(grid)
