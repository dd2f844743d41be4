"""Modern technical English, markup and source code, from pinned releases under BSD and MIT licences."""

import fnmatch
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from unerase.text.corpora.document import Document

RELEASES = {
    "django==5.1.4": [
        *(f"*/docs/{part}/*.txt" for part in ("faq", "howto", "internals", "intro", "topics")),
        *(f"*/django/{part}/*.py" for part in ("core", "http", "utils")),
    ],
    "black==24.10.0": ["*/docs/*.md", "*/README.md"],
    "pydantic==2.9.2": ["*/README.md", "*/HISTORY.md"],
}


def technical_documents() -> Iterator[Document]:
    for release, patterns in RELEASES.items():
        with tempfile.TemporaryDirectory() as folder:
            source_only = ["--no-deps", "--no-binary", release.partition("=")[0]]
            subprocess.run(
                [sys.executable, "-m", "pip", "download", "-q", *source_only, "-d", folder, release],
                check=True,
            )
            with tarfile.open(next(Path(folder).iterdir())) as archive:
                for member in archive:
                    wanted = any(fnmatch.fnmatch(member.name, pattern) for pattern in patterns)
                    if wanted and member.isfile() and (file := archive.extractfile(member)):
                        yield Document(file.read())
