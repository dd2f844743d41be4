"""From saved trials to results, in memory that does not grow with their number."""

import importlib.metadata
import itertools
import platform
from collections import Counter
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from unerase.simulator.recovery.layering import Stage, Status
from unerase.simulator.results.results import Results, Row
from unerase.simulator.results.statistics import exact_interval, paired_p_value, ratio_interval
from unerase.simulator.results.thresholds import find_thresholds
from unerase.simulator.running.drive_summary import add_drive
from unerase.simulator.running.job import Job
from unerase.simulator.running.read_path import gets_boundaries
from unerase.simulator.running.series import Series
from unerase.simulator.running.store import Store
from unerase.simulator.running.watch import PluginFault
from unerase.simulator.scenario.scenario import Scenario
from unerase.simulator.scenario.setup import Setup
from unerase.simulator.scenario.sweep import Point

_RATES = ("failure_", "bit_error_", "raw_", "mean_")
_BLOCK = 1 << 16
_LISTED_FAILURES = 5
_COST_SAMPLE_SECTORS = 200


def summarise(
    scenario: Scenario,
    job: Job,
    series: list[list[Series]],
    store: Store,
    faults: list[PluginFault],
    interrupted: bool,
) -> Results:
    """A decoder that broke gets no row: the trials that it survived are no fair sample."""
    broken = {fault.culprit for fault in faults}
    first = job.setups[0]
    results = Results(
        name=scenario.name,
        scenario=_effective(scenario),
        versions=_versions(first, job),
        keys=list(scenario.points[0].values),
        problems=[*scenario.problems, *map(str, faults)],
        interrupted=interrupted,
    )
    notes = list(first.notes)
    for point, rivals in zip(scenario.points, series, strict=True):
        counted = [
            one for one in rivals if (one.trials or one.stopped) and f"decoder {one.label!r}" not in broken
        ]
        rows = [_row(point, one, store) for one in counted]
        if point.setup.workload is None:
            notes += point.setup.channel.caveats(point.setup.wear().start)
        else:
            for one, row in zip(counted, rows, strict=True):
                notes += add_drive(results, row, point, one, store)
        results.rows += rows
        results.pairs += _pairs(point, counted, store)
        excerpts = {one.label: store.extra(one.key, "excerpt") for one in counted}
        if excerpts and all(excerpts.values()):
            results.examples.append({"point": point.values, "decoders": excerpts})
        notes += _caveats(point.setup, counted, len(job.stock(rivals[0].point)))
    if job.trace and job.trace.several_disks:
        notes.append("The trace names several disks or files. They share the one device's addresses.")
    if tried := [row for row in results.rows if row["trials"]]:
        results.thresholds = find_thresholds(tried, results.keys, first.threshold_percent)
        _add_limit(results, job)
    results.notes = list(dict.fromkeys(notes))
    return results


def _row(point: Point, series: Series, store: Store) -> Row:
    sums: Counter[str] = Counter()
    failed_trials: list[int] = []
    for records, seconds in store.outcomes(series.key, 0, series.trials):
        bad, size = records["bad_text_bits"].astype(float), records["text_bits"].astype(float)
        verified = records["status"] == Status.VERIFIED
        if len(failed_trials) < _LISTED_FAILURES:
            failed_trials += (sums["trials"] + np.flatnonzero(records["wrong"])).tolist()
        stages = np.bincount(records["stage"], minlength=len(Stage))
        parts = {
            "trials": records.size, "seconds": seconds, "silent": (verified & records["wrong"]).sum(),
            "verified": verified.sum(), "bad": bad.sum(), "size": size.sum(), "bad*bad": bad @ bad,
            "bad*size": bad @ size, "size*size": size @ size,
            **{key: records[key].sum(dtype=float) for key in ("erased_share", "flipped_share", "latency_us")},
            **{stage.name: stages[stage] for stage in Stage},
        }  # fmt: skip
        sums.update({key: np.asarray(value).item() for key, value in parts.items()})
    trials, failures = series.trials, series.failures
    low, high = exact_interval(failures, trials)
    divisor = max(trials, 1)
    bit_low, bit_high = ratio_interval(
        trials, *(sums[key] for key in ("bad", "size", "bad*bad", "bad*size", "size*size"))
    )
    setup = point.setup
    published = {row[0]: row[1] for row in setup.published.get(series.label, [])}
    row: Row = {
        **point.values,
        "decoder": series.label,
        "trials": trials,
        "failures": failures,
        "silent": sums["silent"],
        "seconds": round(sums["seconds"], 6),
        "failure_rate": failures / divisor,
        "failure_low": float(low),
        "failure_high": float(high),
        "bit_error_rate": sums["bad"] / max(sums["size"], 1),
        "bit_error_low": bit_low,
        "bit_error_high": bit_high,
        "verified": sums["verified"],
        **{f"by_{stage.name.lower()}": sums[stage.name] for stage in Stage if stage != Stage.NONE},
        "raw_erased_percent": round(100 * sums["erased_share"] / divisor, 4),
        "raw_flipped_percent": round(100 * sums["flipped_share"] / divisor, 4),
        "mean_latency_us": round(sums["latency_us"] / divisor, 2),
        "boundaries": gets_boundaries(setup, setup.decoders[series.decoder]),
        "code": f"{setup.ecc.name} (a model of a code)" if setup.ecc.is_model else setup.ecc.name,
        "stopped": series.stopped or "interrupted",
        "failed_trials": " ".join(map(str, failed_trials[:_LISTED_FAILURES])),
    }
    if setup.published:
        row["published_percent"] = published.get(next(iter(point.values.values()), 0))
    # A workload may have no reads, and then it has no rates.
    return row if trials else row | {key: None for key in row.keys() - point.values if key.startswith(_RATES)}


def _pairs(point: Point, rivals: list[Series], store: Store) -> list[Row]:
    """For each two decoders, the trials that both had and only one recovered."""
    only = np.zeros((len(rivals), len(rivals)))
    for start in range(0, max((one.trials for one in rivals), default=0), _BLOCK):
        right, wrong = np.zeros((2, len(rivals), _BLOCK), np.float32)
        for place, one in enumerate(rivals):
            saved = store.outcomes(one.key, start, min(start + _BLOCK, one.trials))
            failed = np.concatenate([np.zeros(0, bool), *(records["wrong"] for records, _ in saved)])
            right[place, : failed.size], wrong[place, : failed.size] = ~failed, failed
        only += right @ wrong.T
    return [
        {
            **point.values,
            "first": rivals[a].label,
            "second": rivals[b].label,
            "trials": min(rivals[a].trials, rivals[b].trials),
            "only_first": int(only[a, b]),
            "only_second": int(only[b, a]),
            "p_value": paired_p_value(int(only[a, b]), int(only[b, a])),
        }
        for a, b in itertools.combinations(range(len(rivals)), 2)
    ]


def _caveats(setup: Setup, rivals: list[Series], sectors: int) -> list[str]:
    notes = []
    if setup.ecc.is_model:
        notes.append(f"The code {setup.ecc.name!r} is a model of a code, which is told what was written.")
    if setup.model == "thesis":
        notes.append(
            "As in the thesis, the word and tag counts include the test sentences, which flatters the "
            "decoders. Run `thesis-held-out` for figures on unseen text."
        )
    if not setup.channel.noiseless and any(one.trials > sectors for one in rivals):
        notes.append(
            f"The text fills only {sectors} sectors, so trials repeat them with fresh noise. They are not "
            "independent samples of text: the intervals hold for this text only."
        )
    if any(one.stopped in {"failures", "interval"} for one in rivals):
        notes.append("Where a rule other than `trials` stopped a point, its interval is slightly optimistic.")
    return notes


def _add_limit(results: Results, job: Job) -> None:
    """1 - R·H/L: the most erasures that any decoder with this model could survive. It needs a real code."""
    code = job.setups[0].ecc
    if "peb" not in results.keys or code.is_model or code.stored_bits == code.payload_bits:
        return
    if any(setup.ecc is not code for setup in job.setups):
        return
    texts, model = job.stock(0).texts, job.material.model
    sample = texts[:: 1 + len(texts) // _COST_SAMPLE_SECTORS]
    size, rate = sum(map(len, sample)), code.payload_bits / code.stored_bits
    cost, stored = sum(map(model.cost, sample)), int(model.huffman.lengths(b"".join(sample)).sum())
    results.limit = {
        "peb": 100 * (1 - rate * min(cost / stored, 1)),
        "rate": rate,
        "model_bits_per_byte": cost / size,
        "huffman_bits_per_byte": stored / size,
    }


def _effective(scenario: Scenario) -> dict[str, Any]:
    """Every key with its value, defaults included; a list where points differ."""

    def merge(values: list[Any]) -> Any:
        if all(value == values[0] for value in values):
            return values[0]
        if isinstance(values[0], dict):
            return {key: merge([value[key] for value in values]) for key in values[0]}
        if isinstance(values[0], list):
            return [merge(list(column)) for column in zip(*values, strict=True)]
        return list(dict.fromkeys(values))

    dumps = [point.setup.model_dump(mode="json", exclude_none=True) for point in scenario.points]
    effective: dict[str, Any] = to_jsonable_python(merge(dumps))
    return effective


def _versions(setup: Setup, job: Job) -> dict[str, str]:
    versions = {name: importlib.metadata.version(name) for name in ("unerase", "numpy", "numba", "simpy")}
    plugins = {
        plugin.name: plugin.version
        for plugin in (*setup.decoders, setup.ecc, setup.channel)
        if plugin.version
    }
    return {
        **versions,
        "python": platform.python_version(),
        "model and text": job.material.digest(),
        **plugins,
    }
