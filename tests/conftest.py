import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from unerase.text.data import SAMPLE_TEXT
from unerase.text.model.model import Model

# The first call of a kernel compiles it, so no example may have a deadline.
settings.register_profile(
    "unerase",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
    database=None,
)
settings.load_profile("unerase")


@pytest.fixture(scope="session")
def model():
    return Model.default()


@pytest.fixture(scope="session")
def sample():
    return SAMPLE_TEXT.read_bytes()


def _corpus(name):
    import nltk

    for path in (f"corpora/{name}.zip", f"corpora/{name}"):
        try:
            nltk.data.find(path)
        except LookupError:
            continue
        return f"nltk:{name}"
    pytest.skip(f"needs NLTK's {name} corpus: python -m nltk.downloader {name}, or set NLTK_DATA")


@pytest.fixture(scope="session")
def brown():
    """The name of the Brown corpus, once it is known to be here."""
    return _corpus("brown")


@pytest.fixture(scope="session")
def indian():
    return _corpus("indian")


@pytest.fixture(scope="session")
def public_codes():
    """A folder of published alist files, which have no licence and so are not in this repository."""
    if not (folder := os.environ.get("UNERASE_TEST_CODES")):
        pytest.skip("needs published LDPC matrices: set UNERASE_TEST_CODES to their folder")
    return Path(folder)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("UNERASE_FORBID_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("A test was skipped, and UNERASE_FORBID_SKIPS is set.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
