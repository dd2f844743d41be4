"""A progress bar on standard error."""

from typing import Self

from rich import progress
from rich.console import Console

from unerase.text.errors import printable

COMPILING = "Compiling for this machine. It takes up to a minute, and the result is kept."


class Progress:
    """A bar on a terminal, and only its messages elsewhere."""

    def __init__(self, title: str, shown: bool = True) -> None:
        self._console = Console(stderr=True, quiet=not shown, markup=False, highlight=False)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            disable=not (shown and (self._console.is_terminal or self._console.is_jupyter)),
        )
        self._task = self._bar.add_task(printable(title), total=1)
        self._said_compiling = False

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def update(self, share_done: float) -> None:
        self._bar.update(self._task, completed=share_done)

    def say(self, message: str) -> None:
        self._console.print(printable(message), soft_wrap=True)

    def compiling(self) -> None:
        if not self._said_compiling:
            self._said_compiling = True
            self.say(COMPILING)
