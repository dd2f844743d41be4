"""One trial again, in this process, so that it can be inspected and a debugger can follow it."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from unerase.simulator.recovery.layering import Recovery
from unerase.simulator.results.excerpt import Excerpt
from unerase.simulator.running.read_path import gets_boundaries
from unerase.simulator.running.runner import prepare
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.scenario import Scenario
from unerase.simulator.scenario.setup import MOST_TRIALS
from unerase.text.bits import Bits, Llr
from unerase.text.errors import InputError, suggest

_LISTED_VALUES = 12


class Attempt(NamedTuple):
    """What one decoder made of the read."""

    recovered: bool
    boundaries: bool
    """Whether it was given word boundaries."""
    recovery: Recovery
    excerpt: Excerpt


class Replay(NamedTuple):
    trial: int
    point: dict[str, float]
    text: bytes
    codeword: Bits
    llr: Llr
    """The last read of the codeword."""
    attempts: dict[str, Attempt]


def replay(
    scenario: Scenario | str, trial: int, at: Mapping[str, Any] | None = None, decoders: Iterable[str] = ()
) -> Replay:
    """Repeat a trial, such as one in a row's `failed_trials`, with all the decoders or with these.

    `at` picks the point by its swept values. A whole row of the results will do.
    """
    scenario = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
    if not 0 <= trial < MOST_TRIALS:
        raise InputError(f"trials are numbered from 0 to {MOST_TRIALS - 1:,}, not {trial}.")
    place = _find_point(scenario, at or {})
    values, setup = scenario.points[place]
    if getattr(setup, "workload", None) is not None:
        raise InputError(
            f"{scenario.source}: a read in a workload depends on all that came before it, so it cannot be "
            "replayed alone. requests.csv has the outcome of each."
        )
    trials = prepare(scenario).trials(place, Watch())
    wanted = list(decoders) or trials.labels
    for label in wanted:
        if label not in trials.labels:
            raise InputError(f"{scenario.source} has no decoder {label!r}. {suggest(label, trials.labels)}")
    (sector,) = trials.fetch(range(trial, trial + 1))
    attempts = {}
    for label in wanted:
        index = trials.labels.index(label)
        ((recovery, _),) = trials.decode(index, [sector])
        recovered = sector.written.equals(recovery.payload)
        sided = gets_boundaries(setup, setup.decoders[index])
        attempts[label] = Attempt(recovered, sided, recovery, trials.excerpt(index, sector))
    return Replay(trial, values, sector.written.text, sector.written.codeword, sector.llr, attempts)


def _find_point(scenario: Scenario, at: Mapping[str, Any]) -> int:
    points = [point.values for point in scenario.points]
    for key in () if "failed_trials" in at else at:
        if key not in points[0]:
            raise InputError(f"{scenario.source} does not sweep {key!r}. {suggest(key, points[0])}")
    for key in points[0]:
        values = list(dict.fromkeys(point[key] for point in points))
        if at[key] not in values if key in at else len(values) > 1:
            listed = ", ".join(map(str, values[:_LISTED_VALUES])) + ", ..." * (len(values) > _LISTED_VALUES)
            raise InputError(f"choose a point, as in --at {key}={values[0]}. The values are {listed}.")
    return next(
        place
        for place, point in enumerate(points)
        if all(at.get(key, point[key]) == point[key] for key in point)
    )
