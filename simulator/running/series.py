"""The trials of one decoder at one point, and when to stop them."""

from dataclasses import dataclass

import numpy as np

from unerase.simulator.results.statistics import exact_interval
from unerase.simulator.running.store import Store
from unerase.simulator.scenario.setup import Stop

_WIDTH_CHECKED_EVERY = 25


@dataclass
class Series:
    """Rules are applied trial by trial, in order, so where a series stops does not depend on batches."""

    point: int
    decoder: int
    label: str
    key: str
    stop: Stop
    most_trials: int
    trials: int = 0
    failures: int = 0
    issued: int = 0
    stopped: str = ""
    """`trials`, `failures` or `interval`, once that rule is met."""

    def catch_up(self, store: Store) -> None:
        """Count the saved trials that follow those counted so far."""
        for records, _ in () if self.stopped else store.outcomes(self.key, self.trials, self.most_trials):
            trials = self.trials + np.arange(1, records.size + 1)
            failures = self.failures + np.cumsum(records["wrong"])
            met = {"trials": trials >= self.most_trials}
            if self.stop.failures is not None:
                met["failures"] = failures >= self.stop.failures
            if self.stop.interval_percent is not None:
                checked = trials % _WIDTH_CHECKED_EVERY == 0
                low, high = exact_interval(failures[checked], trials[checked])
                met["interval"] = checked.copy()
                met["interval"][checked] = 100 * (high - low) <= self.stop.interval_percent
            firsts = [(int(when.argmax()), rule) for rule, when in met.items() if when.any()]
            last, self.stopped = min(firsts, default=(-1, ""))
            self.trials, self.failures = int(trials[last]), int(failures[last])
            if self.stopped:
                break
        self.issued = max(self.issued, self.trials)
