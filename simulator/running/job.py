"""What a worker is given once, and does task by task."""

from typing import Any

from unerase.simulator.running.drives import Drive, drive
from unerase.simulator.running.read_path import role
from unerase.simulator.running.stock import Material, Stock
from unerase.simulator.running.trials import Batch, Trials
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.setup import Setup
from unerase.simulator.workload.trace import Trace

_MOST_STOCKS = 2


class Job:
    """All that the trials of a scenario need, with no reference to a file."""

    def __init__(self, setups: list[Setup], material: Material, trace: Trace | None = None) -> None:
        self.setups, self.material, self.trace = setups, material, trace
        self._stocks: dict[str, Stock] = {}

    def digest(self) -> str:
        """Of what the setups only name."""
        return self.material.digest() + (f"-{self.trace.digest()}" if self.trace else "")

    def stock(self, point: int) -> Stock:
        code = self.setups[point].ecc
        key = code.model_dump_json()
        if key not in self._stocks:
            if len(self._stocks) == _MOST_STOCKS:
                del self._stocks[next(iter(self._stocks))]
            self._stocks[key] = Stock(self.material, code)
        return self._stocks[key]

    def trials(self, point: int, watch: Watch) -> Trials:
        return Trials(self.setups[point], self.watched_stock(point, watch), watch)

    def watched_stock(self, point: int, watch: Watch) -> Stock:
        with watch.blaming(role(self.setups[point].ecc)):
            return self.stock(point)

    def work(self, task: Batch | Drive, watch: Watch) -> Any:
        if isinstance(task, Batch):
            return self.trials(task.point, watch).run(task)
        return drive(task, self.setups[task.point], self.watched_stock(task.point, watch), self.trace, watch)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_stocks": {}}
