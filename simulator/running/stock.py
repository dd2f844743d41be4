"""The text that a run stores, as sectors ready to be written."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from unerase.plugins import Code
from unerase.plugins.decoder import checked_bits
from unerase.simulator.device.noise import scattering_stride
from unerase.simulator.recovery.layering import SideInformation
from unerase.text.bits import Bits, frozen, to_llr
from unerase.text.corpora import thesis
from unerase.text.corpora.sources import read_text
from unerase.text.errors import InputError
from unerase.text.model.model import Model
from unerase.text.model.named import load_model
from unerase.text.sector import SectorFormat
from unerase.text.tokens import find_boundaries

_CHUNK = 2**20
_MOST_REMEMBERED_BITS = 16_000_000


class Material(NamedTuple):
    """A text with its model. Sentences are stored bare, one a sector, as the thesis stores them."""

    model: Model
    text: bytes
    sentences: bool

    @classmethod
    def load(cls, text: str, model: str, folder: Path) -> Self:
        sentences = text in thesis.NAMES
        content = b"\n".join(thesis.thesis_sentences(text)) if sentences else read_text(text, folder)
        return cls(load_model(model, folder), content, sentences)

    def digest(self) -> str:
        return (
            f"{self.model.file.digest}-{hashlib.sha256(self.text).hexdigest()[:16]}{'-bare' * self.sentences}"
        )


class Written:
    """One sector as it was written. Only the channel, the scorer and a model of a code may see this."""

    def __init__(self, text: bytes, model: Model, code: Code, sector: SectorFormat | None) -> None:
        self.text, self._huffman = text, model.huffman
        bits = model.huffman.encode(text)
        self.text_bits = bits.size
        self.sector = sector or SectorFormat(bits.size, bare=True)
        self.payload = frozen(self.sector.frame(bits))
        self._without_crc = self.payload[: self.sector.crc_start].tobytes()
        self.codeword = checked_bits(code.encode(self.payload), code.stored_bits) if sector else self.payload

    @cached_property
    def side(self) -> SideInformation:
        boundaries = find_boundaries(self._huffman, self.text, spaces_only=self.sector.bare)
        edges = np.zeros(self.sector.crc_start + 1, np.int8)
        edges[boundaries.words[:, 0]] += 1
        edges[boundaries.words[:, 1]] -= 1
        delimiters = to_llr(self.payload[: self.sector.crc_start])
        delimiters[edges.cumsum()[:-1] > 0] = 0
        return SideInformation(boundaries, frozen(delimiters))

    @cached_property
    def word_bits(self) -> np.ndarray:
        return np.flatnonzero(self.side.delimiters == 0)

    def equals(self, payload: Bits) -> bool:
        """Whether `payload` gives back exactly this text."""
        return payload.tobytes().startswith(self._without_crc)

    def bad_text_bits(self, payload: Bits) -> int:
        """How many are wrong or still erased."""
        return int(np.count_nonzero(payload[: self.text_bits] != self.payload[: self.text_bits]))


class Stock:
    """Trials go through the sectors in a scattered order, so that a short run samples the whole text."""

    def __init__(self, material: Material, code: Code) -> None:
        self.model, self.code = material.model, code
        if material.sentences:
            if code.stored_bits > code.payload_bits:
                raise InputError('the thesis\'s sentences are stored without a code. Set ecc = "none".')
            self.sector, self.texts = None, material.text.split(b"\n")
        else:
            self.sector = SectorFormat(code.payload_bits)
            chunks = (material.text[at : at + _CHUNK] for at in range(0, len(material.text), _CHUNK))
            self.texts = list(self.sector.cut(material.model.huffman, chunks))
        self._stride = scattering_stride(len(self.texts))
        self._written: dict[int, Written] = {}
        self._remembered_bits = 0

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, trial: int) -> Written:
        index = trial * self._stride % len(self.texts)
        if (written := self._written.get(index)) is None:
            written = Written(self.texts[index], self.model, self.code, self.sector)
            if self._remembered_bits < _MOST_REMEMBERED_BITS:
                self._written[index] = written
                self._remembered_bits += written.codeword.size
        return written
