import pickle
import subprocess
import sys

import pytest

import unerase

MINE = "import unerase\nclass Mine(unerase.Decoder):\n    def decode(self, read): ...\n"
HOOK = "@unerase.hookimpl\ndef unerase_decoders(): return [Mine]\n"


def discover(tmp_path, source):
    (tmp_path / "mine.py").write_text(source)
    return unerase.Registry.discover([tmp_path / "mine.py"])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (MINE, "it has no hook"),
        (MINE + "def unerase_decoders(): return [Mine]", "not marked as a hook"),
        (MINE + HOOK.replace("[Mine]", "[Mine()]"), "offer a subclass of unerase.Decoder"),
        (MINE + HOOK.replace("decoders", "channels"), "offer a subclass of unerase.Channel"),
        (MINE + HOOK.replace("[Mine]", "1 / 0"), "ZeroDivisionError: division by zero (mine.py, line 5)"),
        (MINE + HOOK.replace("()", "(extra)"), "failed to load"),
        (MINE.replace("def decode", "def decod") + HOOK, "must define decode"),
        (MINE + "    name = 'HMM 2'\n" + HOOK, "is taken by built-in"),
        (MINE + "    name = '+'\n" + HOOK, "a name with letters in it"),
        ("raise SystemExit(3)", "SystemExit"),
    ],
)
def test_a_faulty_file_is_a_problem_and_costs_nothing_else(tmp_path, source, words):
    registry = discover(tmp_path, source)
    (problem,) = registry.problems
    assert "mine.py" in str(problem) and words in str(problem)
    assert registry.entries == unerase.Registry.discover().entries


def test_a_validator_that_crashes_is_blamed_on_its_plugin(tmp_path):
    registry = discover(tmp_path, MINE + "    def model_post_init(self, context): {}['k']\n" + HOOK)
    with pytest.raises(
        unerase.InputError, match=r"decoder 'mine' cannot be built: KeyError.*mine\.py, line 4"
    ):
        registry.create("decoder", "mine")


def test_an_object_from_a_file_travels_to_where_the_file_is_not(tmp_path):
    registry = discover(tmp_path, MINE + "    width: int = 1\n" + HOOK)
    packed = pickle.dumps(registry.create("decoder", {"name": "mine", "width": 5}))
    (tmp_path / "mine.py").unlink()
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).describe())"
    printed = subprocess.run([sys.executable, "-c", script], input=packed, capture_output=True).stdout
    assert printed.strip() == b"{'name': 'mine', 'width': 5}"
