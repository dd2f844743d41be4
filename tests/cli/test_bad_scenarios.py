from pathlib import Path

import pytest

MANY = str(list(range(50)))


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('text = "missing.txt"', ["missing.txt", "No such file"]),
        ('text = "empty.txt"', ["empty.txt", "is empty"]),
        ('decoders = ["hmm22"]', ["s.toml", "'hmm22'", "Did you mean 'hmm2'?"]),
        ('text = ""', ["s.toml: text", "not a name or a path"]),
        ("sead = 1", ["s.toml", "'sead'", "Did you mean 'seed'?"]),
        ('decoders = [{ name = "ngram", efort = 2 }]', ["decoders[0]", "Did you mean 'effort'?"]),
        ("[stop]\ntrails = 5", ["stop", "Did you mean 'trials'?"]),
        ('channel = { name = "erasure", peb = 101 }', ["channel.peb", "100", "not 101"]),
        ('channel = { name = "erasure", peb = [5, -1] }', ["channel.peb", "not -1"]),
        ('channel = { name = "erasure", peb = nan }', ["channel.peb", "nan"]),
        ('channel = { name = "erasure", peb = "5" }', ["channel.peb", "should be a number"]),
        ('channel = { name = "erasure", peb = [] }', ["channel.peb", "list of numbers"]),
        ('channel = { name = "erasure", peb = [5, 5.0] }', ["channel.peb", "repeated"]),
        ("channel = { peb = 5 }", ["channel", "name"]),
        ("seed = 1\ndecoders = [none]", ["s.toml", "not valid TOML", "line 2"]),
        ("seed = " + "9" * 5000, ["s.toml", "not valid TOML"]),
        ("seed =\xa01", ["line 1", "seed =\\xa01", "plain spaces"]),
        ("", ["s.toml", "no settings"]),
        ("stop = { trials = 0 }", ["stop.trials: ", "1"]),
        ("stop = { trials = 1e15 }", ["stop.trials: ", "10000000000"]),
        ("stop = 5", ["stop", "should be a table"]),
        ("decoders = []", ["decoders", "at least 1"]),
        ('decoders = "hmm2"', ["decoders", "should be a list"]),
        (
            f'seed = {MANY}\nchannel = {{ name = "erasure", peb = {MANY} }}',
            ["2,500 points", "limit is 2,000"],
        ),
        ("#" * 2**20 + "\nseed = 1", ["at most 1 MiB"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_scenario_gets_a_short_message_and_status_2(command, toml, words):
    Path("empty.txt").touch()
    Path("s.toml").write_text(toml, encoding="utf-8")
    ran = command("run", "s.toml", "--out", "out")
    assert (ran.status, ran.out) == (2, "")
    assert [word for word in words if word not in ran.err] == []
    assert ran.err.count("\n") == 1 and len(ran.err) < 300
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run demmo", "Did you mean 'demo'?"),
        ("run missing.toml", "missing.toml: No such file"),
        ("run demo --set seed", "KEY=VALUE"),
        ("run demo --set ecc={name=stub}", "not valid TOML"),
        ("run demo --set decoders.hmm9.emission=true", "no such entry"),
        ("run demo --seed -1", "seed"),
        ("run demo --workers 0", "from 1 to 1024"),
        ("run demo --workers 1 --scheduler tcp://127.0.0.1:8786", "not both"),
        ("run demo --plugin missing.py", "missing.py: No such file"),
        ("run demo --out taken", "Choose another folder"),
        ("report nowhere", "results.json: No such file"),
        ("replay demo 0", "--at pe_cycles="),
        ("replay demo 0 --at pe_cycle=1", "Did you mean 'pe_cycles'?"),
        ("replay demo 0 --at pe_cycles=1", "The values are"),
        ("replay timing 0", "cannot be replayed"),
        ("check hmm22", "Did you mean 'hmm2'?"),
        ("check ngram --set effort=99", "effort"),
        ("check ngram --timeout-s 0", "timeout"),
        ("new taken", "exists already"),
    ],
)
def test_bad_arguments_get_status_2(command, arguments, words):
    Path("taken").write_text("mine")
    ran = command(*arguments.split())
    assert ran.status == 2 and words in ran.err
    assert Path("taken").read_text() == "mine"


def test_loose_names_and_the_ends_of_the_range_run(command):
    Path("s.toml").write_bytes(
        b'\xef\xbb\xbfdecoders = ["HMM2+bigram"]\r\necc = "Stub"\r\n'
        b'channel = { name = "erasure", peb = [0, 100] }\r\nstop = { trials = 3 }\r\n'
    )
    ran = command("run", "s.toml", "--out", "out", "--workers", 1)
    assert ran.status == 0
    found = [(row["peb"], row["decoder"], row["trials"], row["failures"]) for row in ran.rows()]
    assert found == [("0", "hmm2-bigram", "3", "0"), ("100", "hmm2-bigram", "3", "3")]
