"""Counts depend on the scenario alone: not on workers, clusters, interruptions or kills."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest

import unerase

# A decoder that leaves a mark for each sector, so that a test knows how far a run has come and who did it.
# It can be held part of the way through, so that a signal always arrives in the middle.
PLUGIN = """
import os, time, unerase

class Slow(unerase.Decoder):
    def decode(self, read):
        with open({log!r}, "a+") as log:
            print(os.getpid(), os.getppid(), file=log)
            log.seek(0)
            well_under_way = len(log.readlines()) > 100
        time.sleep(0.004)
        while well_under_way and os.path.exists({hold!r}):
            time.sleep(0.01)
        return read.llr < 0

@unerase.hookimpl
def unerase_decoders():
    return [Slow]
"""
TOML = """
text = "notes.txt"
decoders = ["none", "slow", "word-count"]
ecc = "stub"
channel = { name = "erasure", peb = [0.85, 1.4, 9] }
stop = { trials = 200, failures = 90, interval_percent = 4 }
"""
TIMED = {"seconds"}


def counts(results):
    assert not results.problems and not results.interrupted
    return [{key: row[key] for key in row.keys() - TIMED} for row in results], results.pairs, results.examples


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in {"", "Z"}


class Study:
    def __init__(self, folder, text):
        self.folder, self.log, self.hold = folder, folder / "log", folder / "hold"
        (folder / "notes.txt").write_bytes(text)
        (folder / "slow.py").write_text(PLUGIN.format(log=str(self.log), hold=str(self.hold)))
        (folder / "s.toml").write_text(TOML)

    def run(self, out=None, **options):
        self.log.write_text("")
        scenario = unerase.Scenario.load(self.folder / "s.toml", plugins=[self.folder / "slow.py"])
        return unerase.run(scenario, out, **options)

    @contextlib.contextmanager
    def under_way(self, out, *arguments):
        """The command, held in the middle of its work."""
        self.hold.touch()
        self.log.write_text("")
        command = [sys.executable, "-m", "unerase", "run", "s.toml", "--plugin", "slow.py", "--out", out]
        with subprocess.Popen(
            [*command, *arguments], cwd=self.folder, text=True, stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            # A test runner started in the background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process:  # fmt: skip
            try:
                wait_until(lambda: len(self.marks()) > 100 or process.poll() is not None)
                assert process.poll() is None
                yield process
            finally:
                process.kill()
                self.hold.unlink(missing_ok=True)

    def marks(self):
        """For each sector decoded: the worker's process, and its parent."""
        return [tuple(map(int, line.split())) for line in self.log.read_text().split("\n")[:-1]]


@pytest.fixture(scope="module")
def study(tmp_path_factory, sample):
    study = Study(tmp_path_factory.mktemp("study"), sample[:20_000])
    results = study.run(workers=1)
    assert {row["stopped"] for row in results} == {"trials", "failures", "interval"}
    study.expected = counts(results)
    return study


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes on loopback, in a folder without the scenario's files."""
    distributed = pytest.importorskip("distributed")
    file, processes = tmp_path / "scheduler.json", []

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--scheduler-file", file]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", *arguments]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path)
        with distributed.Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_two_workers(study):
    assert counts(study.run(workers=2)) == study.expected
    assert len(set(study.marks())) == 2


def test_a_run_killed_and_resumed(study, tmp_path):
    with study.under_way(tmp_path, "--workers", "2") as process:
        with pytest.raises(unerase.InputError, match="another run is using this folder"):
            unerase.run("demo", tmp_path)
        process.kill()
    workers = {pid for pid, _ in study.marks()}
    wait_until(lambda: not any(map(is_running, workers)))
    assert counts(study.run(tmp_path, workers=1)) == study.expected


def test_ctrl_c_keeps_the_work(study, tmp_path):
    with study.under_way(tmp_path, "--workers", "1") as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(25) == 130
        assert "Traceback" not in (said := process.stderr.read()) and "resume" in said
    partial = unerase.Results.load(tmp_path)
    assert partial.interrupted and "interrupted" in {row["stopped"] for row in partial}
    assert sum(row["trials"] for row in partial if row["decoder"] == "slow") > 20
    assert counts(study.run(tmp_path, workers=2)) == study.expected


def test_a_cluster_that_loses_a_worker_then_its_client_then_its_scheduler(study, cluster, tmp_path):
    address, (scheduler, *workers) = cluster
    assert counts(study.run(scheduler=address)) == study.expected
    assert {parent for _, parent in study.marks()} == {worker.pid for worker in workers}

    with study.under_way(tmp_path / "a", "--scheduler", address) as process:
        os.kill(study.marks()[-1][1], signal.SIGKILL)
        study.hold.unlink()
        assert process.wait(120) == 0
    assert counts(unerase.Results.load(tmp_path / "a")) == study.expected

    with study.under_way(tmp_path / "b", "--scheduler", address) as process:
        process.kill()
    wait_until(lambda: not any(is_running(pid) for pid in {pid for pid, _ in study.marks()}))

    with study.under_way(tmp_path / "c", "--scheduler", address) as process:
        scheduler.kill()
        assert process.wait(120) == 1
        assert "the cluster failed" in process.stderr.read()
    assert counts(study.run(tmp_path / "c", workers=1)) == study.expected
