"""From a file to an image."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from typing import IO

from unerase.plugins import Code
from unerase.simulator.files.image import Header, write_sector
from unerase.text.errors import InputError
from unerase.text.huffman import HuffmanCode
from unerase.text.sector import SectorFormat

_CHUNK = 2**20


def encode_stream(
    source: IO[bytes],
    image: IO[bytes],
    huffman: HuffmanCode,
    code: Code,
    on_progress: Callable[[float], None],
) -> None:
    """The header counts the sectors, so the source is read twice, from a copy that cannot change."""
    if code.is_model:
        raise InputError(
            f"{code.name!r} is a model of a code: it needs to know what was written, so it cannot protect a "
            "file. Use `ldpc`."
        )
    sector = SectorFormat(code.payload_bits)
    with tempfile.SpooledTemporaryFile(16 * _CHUNK) as copy:
        shutil.copyfileobj(source, copy)

        def texts() -> Iterator[bytes]:
            copy.seek(0)
            return sector.cut(huffman, iter(lambda: copy.read(_CHUNK), b""))

        size, count, digest = copy.tell(), 0, hashlib.sha256()
        for text in texts():
            count += 1
            digest.update(text)
        Header(size, count, digest.hexdigest(), huffman, code).write(image)
        for index, text in enumerate(texts()):
            write_sector(image, code.encode(sector.frame(huffman.encode(text))))
            if index % 256 == 0:
                on_progress(index / count)
