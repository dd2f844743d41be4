"""The texts that figures are reported on. Decoder settings were tuned on every tenth Brown document, from
the sixth; those are left out here."""

import re
import sysconfig
import textwrap
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np

from unerase.text.corpora.sources import read_documents, read_text

LIBRARY = Path(sysconfig.get_path("stdlib"))
NEWS_DOCUMENTS = 44


@cache
def brown_for_reporting(documents=500):
    chosen = enumerate(read_documents("nltk:brown")[:documents])
    return b"\n".join(document.text for index, document in chosen if index % 10 != 5)


def hard_wrapped(text):
    lines = text.decode().split("\n")
    filled = (textwrap.fill(line, 72, initial_indent=" " * 8, subsequent_indent=" " * 4) for line in lines)
    return "\n".join(filled).replace("\n", "\r\n").encode()


def typographic(text):
    opened = re.sub(r'(^|[\s(])"', r"\1“", text.decode())
    return opened.replace('"', "”").replace("'", "’").replace(" -- ", "—").encode()


def server_log(lines=4000):
    """Generated, in the common log format."""
    rng = np.random.default_rng(1)
    hosts = [".".join(map(str, rng.integers(1, 255, 4))) for _ in range(200)]
    pages = ["/", "/login", "/static/app.js", "/api/v2/orders", "/api/v2/items", "/search", "/favicon.ico"]
    return "".join(
        f"{hosts[rng.zipf(1.3) % 200]} - - "
        f"[02/Mar/2024:{at // 3600:02}:{at // 60 % 60:02}:{at % 60:02} +0000] "
        f'"GET {rng.choice(pages)} HTTP/1.1" '
        f"{rng.choice([200, 200, 200, 304, 404])} {rng.integers(200, 9000)}\n"
        for at in np.cumsum(rng.integers(0, 9, lines))
    ).encode()


def unlike_texts():
    return {
        "news (Brown's reportage)": brown_for_reporting(NEWS_DOCUMENTS),
        "a manual (Python's `pydoc` topics)": "\n".join(topics.values()).encode(),
        "source code (Python's `asyncio`)": b"".join(
            path.read_bytes() for path in sorted(LIBRARY.glob("asyncio/*.py"))
        ),
        "a generated server log": server_log(),
        "Hindi, with the English model": read_text("nltk:indian/hindi"),
    }
