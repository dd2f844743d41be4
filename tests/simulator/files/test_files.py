import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from unerase.simulator.files.commands import damage, decode, encode
from unerase.text.errors import InputError

STORED = Path(__file__).parents[2] / "stored"
HEADER_LINES = 7


def image_of(data, **options):
    image = io.BytesIO()
    encode(io.BytesIO(data), image, **options)
    return image.getvalue()


def damaged(image, shuffle=False, **channel):
    result = io.BytesIO()
    damage(
        io.BytesIO(image),
        result,
        {"name": "flip" if "flip_percent" in channel else "erasure", **channel},
        shuffle=shuffle,
    )
    return result.getvalue()


def decoded(image, **options):
    output = io.BytesIO()
    outcome = decode(io.BytesIO(image), output, **{"workers": 1} | options)
    return output.getvalue(), outcome


def command(*words, stdin=b""):
    return subprocess.run(
        [sys.executable, "-m", "unerase", *map(str, words)], input=stdin, capture_output=True
    )


FOREIGN = {
    "empty": b"",
    "random": np.random.default_rng(1).bytes(3000),
    "utf-16": "Wide characters, two bytes each. ".encode("utf-16") * 40,
    "chinese": "河水涨了，面包房的灯还亮着。".encode() * 50,
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_any_bytes_come_back_through_what_the_code_can_mend(kind):
    output, outcome = decoded(damaged(image_of(FOREIGN[kind]), peb=4))
    assert output == FOREIGN[kind] and outcome.exact


@pytest.mark.parametrize(
    "channel", [{"peb": 30}, {"flip_percent": 3}, {"flip_percent": 0.1}, {"flip_percent": 1, "peb": 15}]
)
def test_text_comes_back_with_no_options_given(sample, channel):
    output, outcome = decoded(damaged(image_of(sample[:5000]), **channel))
    assert output == sample[:5000] and outcome.exact


def test_a_second_pass_learns_the_file(sample):
    rng = np.random.default_rng(1)
    jargon = [bytes(rng.integers(ord("a"), ord("z") + 1, 9, dtype=np.uint8)) for _ in range(60)]
    log = b"".join(
        b"%s.%s = %s;\n" % tuple(jargon[at] for at in rng.integers(60, size=3)) for _ in range(700)
    )
    lines = image_of(log).splitlines(keepends=True)
    worn = damaged(b"".join(lines), peb=35).splitlines(keepends=True)
    assert decoded(b"".join([*lines[:-3], *worn[-3:]]))[0] == log
    assert not decoded(damaged(image_of(log[-2500:]), peb=35))[1].exact


def test_it_keeps_going_and_says_exactly_what_is_missing(tmp_path, sample):
    clean = image_of(sample[:4000]).splitlines()
    lines = clean.copy()
    lines[HEADER_LINES + 1] = b"$" * 4400
    lines[HEADER_LINES + 3] = damaged(b"\n".join(clean), peb=56).splitlines()[HEADER_LINES + 3]
    done = command("decode", "-", "--report", tmp_path / "report.jsonl", stdin=b"\n".join(lines))
    report = [json.loads(line) for line in (tmp_path / "report.jsonl").read_text().splitlines()]
    assert done.returncode == 1
    assert [entry["status"] for entry in report] == [
        "verified",
        "failed",
        "verified",
        "unverified",
        "verified",
    ]
    assert [entry["sector"] for entry in report] == list(range(5)) and report[3]["doubtful"]
    for entry in report[::2]:
        assert done.stdout[slice(*entry["bytes"])] in sample
        assert entry["bits"].encode() == clean[HEADER_LINES + entry["sector"]]
    start, end = report[3]["bytes"]
    assert (
        b"sector 1: failed" in done.stderr and b"bytes %d to %d are a guess" % (start, end - 1) in done.stderr
    )


def test_the_commands_make_a_pipeline_on_two_workers(sample):
    image = command("encode", "-", stdin=sample).stdout
    worn = command("damage", "-", "--peb", 38, "--seed", 2, stdin=image).stdout
    assert 0.37 < worn.count(b"$") / (4400 * (len(worn.splitlines()) - HEADER_LINES)) < 0.39
    done = command("decode", "-", "--workers", 2, stdin=worn)
    assert (done.returncode, done.stdout) == (0, sample)


def test_a_closed_pipe_is_not_blamed_on_the_report(tmp_path, sample):
    class Closed(io.BytesIO):
        def write(self, content):
            raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        decode(io.BytesIO(image_of(sample[:100])), Closed(), report=tmp_path / "report")
    assert not list(tmp_path.iterdir())


def test_an_image_as_windows_saves_it(sample):
    image = damaged(image_of(sample[:2000]), peb=20)
    assert (
        decoded(b"\xef\xbb\xbf" + image.replace(b"\n", b" \r\n\r\n") + b"# a remark\r\n")[0] == sample[:2000]
    )


@pytest.mark.parametrize(
    ("edit", "message", "sectors_kept"),
    [
        (lambda lines: lines[:-1], "line 9: the image is truncated: it has 2 of 3", 2),
        (
            lambda lines: [*lines[:-1], lines[-1][:100]],
            "line 10: a sector has 4400 bits, and this line has 100",
            2,
        ),
        (lambda lines: [*lines[:7], b"01x" + lines[7][3:], *lines[8:]], "line 8: column 3 has 'x'", 2),
        (lambda lines: [*lines, lines[-1]], "line 11: the header promises only 3", 4),
        (lambda lines: lines[:4], "line 4: the header has no `# huffman:`", 0),
        (lambda lines: lines[7:], "line 1: an image starts with", 0),
        (lambda lines: [], "an image starts with", 0),
        (lambda lines: [b"# unerase image 2", *lines[1:]], "version 2 is newer", 0),
        (lambda lines: [*lines[:4], lines[4].replace(b" 0", b" 1", 1), *lines[5:]], "header.*edited", 0),
    ],
)
def test_a_broken_image_names_the_line_and_gives_what_is_left(sample, edit, message, sectors_kept):
    output = io.BytesIO()
    with pytest.raises(InputError, match=message):
        decode(io.BytesIO(b"\n".join(edit(image_of(sample[:2700]).splitlines()))), output)
    assert round(len(output.getvalue()) / 900) == sectors_kept


def test_sectors_out_of_order_are_noticed_and_can_be_put_back(sample):
    image = damaged(image_of(sample[:6000]), peb=10, shuffle=True)
    _, outcome = decoded(image)
    assert not outcome.exact and not outcome.failed and "--shuffled" in outcome.summary()
    assert decoded(image, shuffled=True)[0] == sample[:6000]


def test_an_image_carries_its_own_huffman_table_and_code():
    expected = json.loads((STORED / "format-1.json").read_text())["text"].encode()
    output, outcome = decoded((STORED / "format-1.image").read_bytes())
    assert output == expected and outcome.exact


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["encode", "absent.txt"], b"absent.txt"),
        (["encode", "-", "--ecc", "stub"], b"model of a code"),
        (["encode", "-", "--ecc", "lpdc"], b"Did you mean 'ldpc'"),
        (["encode", "-", "--ecc", '{name="ldpc", rate=2}'], b"rate"),
        (["damage", "-"], b"--peb 30"),
        (["damage", "-", "--peb", "120"], b"100"),
        (["decode", "-", "--decoder", "hmm2"], b"word boundaries"),
        (["decode", "-", "--flip-rate", "3"], b"0.03"),
        (["decode", "-", "--model", STORED / "format-1.image"], b"not a model file"),
    ],
)
def test_bad_input_exits_with_2(words, message):
    done = command(*words, stdin=(STORED / "format-1.image").read_bytes())
    assert (done.returncode, done.stdout) == (2, b"")
    assert message in done.stderr and b"Traceback" not in done.stderr


def test_train_makes_a_model_that_the_other_commands_use(tmp_path, sample):
    (tmp_path / "reversed.txt").write_bytes(sample[::-1][3000:])
    trained = command("train", tmp_path / "reversed.txt", "--out", tmp_path / "reversed.model")
    assert trained.returncode == 0 and b"bits a character" in trained.stdout
    image = damaged(
        command("encode", "-", "--model", tmp_path / "reversed.model", stdin=sample[::-1][:800]).stdout,
        peb=22,
    )
    assert (
        command("decode", "-", "--model", tmp_path / "reversed.model", stdin=image).stdout
        == sample[::-1][:800]
    )
    assert not decoded(image)[1].exact
