import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from unerase import InputError, Registry, Scenario
from unerase.simulator.scenario.reference import key_reference
from unerase.simulator.scenario.scenario import bundled_scenarios
from unerase.simulator.scenario.schema import scenario_schema
from unerase.simulator.scenario.starter import STARTER


@pytest.fixture(scope="module")
def built_in():
    entries = Registry.discover().entries
    return Registry({key: entry for key, entry in entries.items() if entry.origin == "built-in"})


@pytest.fixture(scope="module")
def validator(built_in):
    schema = scenario_schema(built_in)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize("path", [STARTER, *bundled_scenarios().values()], ids=lambda path: path.stem)
def test_bundled_scenarios_load_and_fit_the_schema(validator, path):
    assert Scenario.load(path).points
    validator.validate(tomllib.loads(path.read_text()))


@pytest.mark.parametrize(
    "settings",
    [
        {"sead": 1},
        {"decoders": ["hmm9"]},
        {"decoders": [{"name": "ngram", "effort": [1, 99]}]},
        {"decoders": [{"name": "none", "effort": 1}]},
        {"channel": "flip"},
        {"channel": {"name": "erasure", "peb": 101}},
        {"channel": {"name": "erasure", "peb": []}},
        {"stop": {"trials": "some"}},
        {"ecc": "ngram"},
    ],
    ids=str,
)
def test_the_schema_refuses_what_the_loader_does(validator, settings):
    assert not validator.is_valid(settings)
    with pytest.raises(InputError):
        Scenario(**settings)


def test_the_key_reference_is_current(built_in):
    committed = (Path(__file__).parents[3] / "docs/scenario-keys.md").read_text(encoding="utf-8")
    assert committed == key_reference(built_in), "run: unerase schema --markdown > docs/scenario-keys.md"
