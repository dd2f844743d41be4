"""What a worker is given once, and does task by task."""

from typing import Any

from unerase.simulator.running.stock import Material, Stock
from unerase.simulator.running.trials import Batch, Trials, role
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.setup import Setup

_MOST_STOCKS = 2


class Job:
    """All that the trials of a scenario need, with no reference to a file."""

    def __init__(self, setups: list[Setup], material: Material) -> None:
        self.setups, self.material = setups, material
        self._stocks: dict[str, Stock] = {}

    def stock(self, point: int) -> Stock:
        code = self.setups[point].ecc
        key = code.model_dump_json()
        if key not in self._stocks:
            if len(self._stocks) == _MOST_STOCKS:
                del self._stocks[next(iter(self._stocks))]
            self._stocks[key] = Stock(self.material, code)
        return self._stocks[key]

    def trials(self, point: int, watch: Watch) -> Trials:
        with watch.blaming(role(self.setups[point].ecc)):
            stock = self.stock(point)
        return Trials(self.setups[point], stock, watch)

    def work(self, batch: Batch, watch: Watch) -> Any:
        return self.trials(batch.point, watch).run(batch)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_stocks": {}}
