import gzip

import numpy as np
import pytest
from scipy.stats import chisquare

from unerase.simulator.device.settings import Device
from unerase.simulator.workload.requests import Operation
from unerase.simulator.workload.settings import Workload
from unerase.simulator.workload.synthetic import generate, zipf_ranks
from unerase.simulator.workload.trace import Trace
from unerase.text.errors import InputError

MQSIM = "5000 0 16 8 1\n7500000 0 3 1 0\n"
MSR = "128166372003061629,hm,0,Read,8192,4096,1331\n128166372003136579,hm,0,Write,1536,512,900\n"
FIO = (
    "fio version 3 iolog\n1 /dev/a add\n2 /dev/a open\n5 /dev/a read 8192 4096\n9 /dev/a sync 0 0\n"
    "7500 /dev/a write 1536 512\n7600 /dev/a datasync\n8000 /dev/a close\n"
)


def synthetic(seed=1, **keys):
    return np.concatenate(list(generate(Workload(**keys), Device(), seed)))


def replayed(path, **keys):
    workload = Workload(trace=str(path), **keys)
    return np.concatenate(list(Trace(path, workload.most_requests).replay(workload, Device())))


@pytest.mark.parametrize("exponent", [0.3, 1, 1 + 1e-12, 2.5])
def test_zipf_ranks_have_exactly_their_law(exponent):
    counts = np.bincount(zipf_ranks(np.random.default_rng(1), 30, exponent, 200_000))
    law = np.arange(1, 31) ** -float(exponent)
    assert chisquare(counts, law / law.sum() * 200_000).pvalue > 1e-3


def test_a_mix_has_its_shares_rate_size_and_span():
    requests = synthetic(
        requests=50_000,
        read_percent=50,
        trim_percent=10,
        requests_per_s=100,
        request_bytes=4096,
        span_percent=50,
    )
    assert np.bincount(requests["operation"]) / 50_000 == pytest.approx([0.5, 0.4, 0.1], abs=0.01)
    gaps = np.diff(requests["arrival_us"])
    assert (gaps.mean(), gaps.std()) == pytest.approx((10_000, 10_000), rel=0.03)
    assert not (requests["offset"] % 4096).any() and set(requests["size"]) == {4096}
    assert 0.499 < (requests["offset"].max() + 4096) / Device().capacity_bytes <= 0.5


def test_sequential_requests_go_round_and_zipf_has_a_favourite():
    slots = Device().host_pages
    pages = synthetic(pattern="sequential", requests=slots + 2)["offset"] // 8192
    assert np.array_equal(pages, [*range(slots), 0, 1])
    counts = np.unique(synthetic(pattern="zipf", requests=50_000)["offset"], return_counts=True)[1]
    assert counts.max() / 50_000 == pytest.approx(1 / np.sum(1 / np.arange(1, slots + 1)), rel=0.06)


def test_requests_depend_on_the_seed_and_a_longer_run_extends_a_shorter():
    assert np.array_equal(synthetic(requests=1500), synthetic(requests=3000)[:1500])
    assert not np.array_equal(synthetic(requests=50), synthetic(seed=2, requests=50))


@pytest.mark.parametrize(
    "text", [MQSIM, MSR, "Timestamp,Hostname,DiskNumber,Type,Offset,Size,ResponseTime\n" + MSR, FIO]
)
@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.upper,
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: "# remark\n" + text.strip(),
    ],
)
def test_every_format_gives_the_same_microseconds_and_bytes(tmp_path, text, saved):
    (path := tmp_path / "trace").write_bytes(saved(text).encode())
    assert [row[:4] for row in replayed(path).tolist()] == [
        (0, Operation.READ, 8192, 4096),
        (7495, Operation.WRITE, 1536, 512),
    ]


def test_a_gzipped_trace_is_read_as_far_as_it_goes(tmp_path):
    packed = gzip.compress("".join(f"{time} 0 0 8 1\n" for time in range(50_000)).encode())
    (path := tmp_path / "a.trace.GZ").write_bytes(packed)
    assert replayed(path).size == 50_000 and replayed(path, requests=1100).size == 1100
    path.write_bytes(packed[: len(packed) // 2])
    trace = Trace(path, 10**6)
    assert 10_000 < trace.size < 50_000 and "after line" in trace.fault


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no requests"),
        (MQSIM + "8000000 0 16 8\n", "line 3: it has 4 fields.*MQSim"),
        (MQSIM + "8000000 0 16 8 2\n", "line 3: the type '2'"),
        (MQSIM + "8000000 0 -16 8 1\n", "line 3: '-16' is not a whole number"),
        (MQSIM + "8000000 0 16 0 1\n", "line 3: 0 bytes"),
        (MQSIM + "1 0 16 8 1\n", "line 3: its time is earlier"),
        (MQSIM + f"8000000 0 {10**19} 8 1\n", "line 3: .*cannot be asked for"),
        (MQSIM + f"8000000 0 {10**12} 8 1\n", "line 3: .*past the end.*wrap"),
        (MSR + "1.28E+17,hm,0,Read,0,512,1\n", "line 3: '1.28e\\+17'.*MSR"),
        (MSR + "#VALUE!,hm,0,Read,0,512,1\n", "line 3: '#value!'"),
        ("Timestamp,Hostname,DiskNumber,Type,Size,Offset,ResponseTime\n" + MSR, "line 1: .*Offset,Size"),
        (FIO.replace("version 3", "version 2"), "line 1: only version 3"),
        ("x" * 10**6, "line 1: it is very long"),
        (MQSIM.encode("utf-16").decode("latin-1"), "line 1: .*UTF-8"),
    ],
    ids=lambda value: value[-20:].encode("ascii", "replace").hex(),
)
def test_a_bad_trace_is_refused_by_name_and_line(tmp_path, content, message):
    (path := tmp_path / "bad.trace").write_bytes(content.encode("latin-1"))
    with pytest.raises(InputError, match=f"bad.trace.*{message}"):
        replayed(path)
