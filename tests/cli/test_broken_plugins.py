from pathlib import Path

import pytest

import unerase

HEAD = "import os, threading, time, functools\nimport numpy as np\nimport unerase\n"
DECODER = """
class Mine(unerase.Decoder):
    "A decoder."
    name = {name!r}
    def decode(self, read):
        {body}

@unerase.hookimpl
def {hook}():
    return [Mine]
"""
FINE = "return unerase.decide(read.raw)"
# Each decoder's body, and what must be said of it.
FAULTS = {
    "raises": ("return 1 / 0", "ZeroDivisionError: division by zero (raises.py, line 9)"),
    "hangs": ("time.sleep(600)", "it hangs"),
    "dies": ("os._exit(7)", "killed its process (exit status 7)"),
    "exits": ("raise SystemExit(0)", "SystemExit"),
    "writes": ("read.llr[0] = 1", "it wrote to its input"),
    "unlocks": ("read.raw.setflags(write=True)", "it wrote to its input"),
    "short": ("return read.llr[1:] < 0", "wrong shape"),
    "forgets": ("pass", "not NoneType"),
    "complains": ("raise unerase.InputError('no tags')", "no tags"),
}
SCENARIO = {"ecc": "stub", "channel": {"name": "erasure", "peb": [3, 10]}, "stop": {"trials": 12}}
TOML = 'ecc = "stub"\nchannel = { name = "erasure", peb = [3, 10] }\nstop = { trials = 12 }\ntimeout_s = 3\n'


def plugin(name, body=FINE, hook="unerase_decoders", head=HEAD, file=None):
    path = Path(f"{file or name}.py")
    path.write_text(head + DECODER.format(name=name, body=body, hook=hook))
    return ["--plugin", path]


def counts(rows):
    return [(str(row["peb"]), row["decoder"], int(row["trials"]), int(row["failures"])) for row in rows]


def test_each_broken_plugin_is_named_and_the_rest_finish(command):
    files = [argument for name, (body, _) in FAULTS.items() for argument in plugin(name, body)]
    files += plugin("unloadable", head="import no_such_module\n")
    files += plugin("misspelt", hook="unerase_decoder")
    files += plugin("word-count", "return read.llr < 0", file="impostor")
    Path("s.toml").write_text(
        TOML + f"decoders = {['none', *FAULTS, 'unloadable', 'misspelt', 'word-count']}"
    )
    ran = command("run", "s.toml", "--out", "out", "--workers", 2, *files)

    assert ran.status == 1 and "Traceback" not in ran.err
    said = ran.err.splitlines()
    for name, (_, words) in FAULTS.items():
        assert any(f"decoder {name!r} failed" in line and words in line for line in said), name
    assert "plug-in unloadable.py: failed to load: ModuleNotFoundError" in ran.err
    assert (
        "misspelt.py: there is no hook named 'unerase_decoder'. Did you mean 'unerase_decoders'?" in ran.err
    )
    assert "impostor.py: the decoder name 'word-count' is taken by built-in" in ran.err
    alone = unerase.run(unerase.Scenario(decoders=["none", "word-count"], **SCENARIO), workers=1)
    assert counts(ran.rows()) == counts(alone) and len(alone) == 4
    assert "incomplete" in Path("out/report.html").read_text()


def test_a_decoder_that_breaks_late_gets_no_rate_from_the_trials_it_survived(command):
    files = plugin("late", "assert (read.raw == 0).mean() < 0.06; " + FINE)
    Path("s.toml").write_text(TOML + 'decoders = ["none", "late"]')
    ran = command("run", "s.toml", "--out", "out", "--workers", 1, *files)
    assert ran.status == 1 and {row["decoder"] for row in ran.rows()} == {"none"}


def test_a_channel_that_breaks_late_leaves_no_partial_rate(command):
    Path("flaky.py").write_text(
        HEAD + "class Flaky(unerase.Channel):\n"
        "    calls: list = []\n"
        "    def read(self, bits, exposure):\n"
        "        self.calls.append(1)\n"
        "        assert len(self.calls) < 20\n"
        "        return unerase.to_llr(bits)\n"
        "@unerase.hookimpl\ndef unerase_channels(): return [Flaky]"
    )
    Path("s.toml").write_text('decoders = ["none"]\necc = "stub"\nchannel = "flaky"')
    ran = command("run", "s.toml", "--out", "out", "--workers", 1, "--plugin", "flaky.py")
    assert ran.status == 1 and "channel 'flaky' failed: AssertionError" in ran.err
    assert ran.rows() == []


def test_a_file_may_print_and_hold_what_cannot_be_pickled(command):
    head = HEAD + "print('loading')\nLOCK = threading.Lock()\nremembered = functools.cache(lambda: 1)\n"
    files = plugin("chatty", "print('chatter', LOCK, remembered()); " + FINE, head=head)
    Path("s.toml").write_text(TOML + 'decoders = ["chatty"]')
    ran = command("run", "s.toml", "--out", "out", "--workers", 1, *files)
    assert ran.status == 0 and [row["trials"] for row in ran.rows()] == ["12", "12"]
    assert "chatter" in ran.err and "chatter" not in ran.out and "loading" not in ran.out


@pytest.mark.parametrize("name", ["hangs", "dies"])
def test_check_reports_a_hang_or_a_crash(command, name):
    body, words = FAULTS[name]
    # With no damage it is fine, so that only a few checks have to start a worker again.
    files = plugin(name, f"{FINE} if read.raw.any() else {body}")
    ran = command("check", name, "--timeout-s", 3, *files)
    assert ran.status == 1 and "ok      clean read" in ran.out
    assert any("FAILED  fully erased read" in line and words in line for line in ran.out.splitlines())


def test_list_and_check_name_a_plugin_that_does_not_load(command):
    files = [*plugin("fine"), *plugin("unloadable", head="def (\n")]
    ran = command("list", *files)
    assert ran.status == 1 and "unloadable.py: failed to load: SyntaxError" in ran.err
    assert any(line.split() == ["fine", "fine.py"] for line in ran.out.splitlines())
    assert command("check", "unloadable", *files).status == 1
