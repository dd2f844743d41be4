"""Running a scenario from start to results."""

from contextlib import closing, suppress
from pathlib import Path

from unerase.simulator.report import write_report
from unerase.simulator.results.results import Results
from unerase.simulator.running.drive_runs import catch_up_drive, run_drives, saved_facts
from unerase.simulator.running.drives import BAD_INPUT
from unerase.simulator.running.identity import series_keys
from unerase.simulator.running.job import Job
from unerase.simulator.running.pools import dask_pool, local_pool
from unerase.simulator.running.progress import Progress
from unerase.simulator.running.requests_file import write_requests
from unerase.simulator.running.scheduler import Scheduler
from unerase.simulator.running.series import Series
from unerase.simulator.running.stock import Material
from unerase.simulator.running.store import Store
from unerase.simulator.running.summary import summarise
from unerase.simulator.running.trials import decoder_labels
from unerase.simulator.running.watch import PluginFault, Watch
from unerase.simulator.scenario.consistency import check_refresh
from unerase.simulator.scenario.scenario import Scenario
from unerase.simulator.workload.trace import Trace
from unerase.text.errors import InputError


class BadTrace(InputError):
    """A trace went wrong part of the way through. `results` has what came before."""

    def __init__(self, message: str, results: Results) -> None:
        super().__init__(message)
        self.results = results


def run(
    scenario: Scenario | Path | str,
    out: Path | str | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Results:
    """Run a scenario, its file or a bundled one, on `workers` cores (all by default) or a Dask cluster.

    With `out`, counts are saved there as they come, a later run carries on from them, and the results and
    the report are written there. Ctrl-C returns the results so far, marked `interrupted`.
    """
    scenario = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
    if scheduler is not None and workers is not None:
        raise InputError("a cluster has its own workers. Give a scheduler or a number of workers, not both.")
    folder = None if out is None else Path(out)
    with Progress(scenario.name, shown=progress) as bar:
        job = prepare(scenario)
        with closing(Store(folder)) as store:
            series = _plan(job, store)
            faults: dict[str, PluginFault] = {}
            timeout_s = max(setup.timeout_s for setup in job.setups)
            pool = (
                dask_pool(job, scheduler, timeout_s)
                if scheduler
                else local_pool(job, workers, timeout_s, bar.compiling)
            )

            def show_progress() -> None:
                every = [one for rivals in series for one in rivals]
                bar.update(
                    sum(1 if one.stopped else one.trials / one.most_trials for one in every) / len(every)
                )

            interrupted = True
            with suppress(KeyboardInterrupt), pool as workforce:
                if job.setups[0].workload is None:
                    Scheduler(series, store, faults).run(workforce, show_progress)
                else:
                    run_drives(series, store, faults, workforce, show_progress)
                interrupted = False
            results = summarise(scenario, job, series, store, list(faults.values()), interrupted)
            if folder is not None:
                results.save(folder)
                write_requests(folder, scenario.points, series, store)
                write_report(results, folder)
            for facts in filter(None, (saved_facts(store, one) for rivals in series for one in rivals)):
                if facts.stopped == BAD_INPUT:
                    kept = "" if folder is None else f" The results up to there are in {folder}."
                    raise BadTrace(facts.problem + kept, results)
    return results


def prepare(scenario: Scenario) -> Job:
    """Read the text and the model, so that anything wrong with them is said before work starts."""
    setups = [point.setup for point in scenario.points]
    job = Job(setups, Material.load(setups[0].text, setups[0].model, scenario.folder), _trace(scenario))
    job.watched_stock(0, Watch())
    return job


def _trace(scenario: Scenario) -> Trace | None:
    workloads = [point.setup.workload for point in scenario.points if point.setup.workload]
    if not workloads or workloads[0].trace is None:
        return None
    trace = Trace(scenario.folder / workloads[0].trace, max(workload.most_requests for workload in workloads))
    for point, workload in zip(scenario.points, workloads, strict=True):
        if trace.size <= workload.warmup_requests:
            raise InputError(
                trace.fault
                or f"{trace.path}: all its requests are warm-up. Lower `workload.warmup_requests`."
            )
        check_refresh(point.setup.device, 0 if workload.closed_loop else trace.duration_us)
    return trace


def _plan(job: Job, store: Store) -> list[list[Series]]:
    digest = job.digest()
    series = []
    for point, setup in enumerate(job.setups):
        most = len(job.stock(point)) if setup.stop.trials == "all" else setup.stop.trials
        named = zip(decoder_labels(setup.decoders), series_keys(setup, digest), strict=True)
        series.append(
            [Series(point, index, label, key, setup.stop, most) for index, (label, key) in enumerate(named)]
        )
        for one in series[-1]:
            if setup.workload is None:
                one.catch_up(store)
            else:
                catch_up_drive(one, store)
    return series
