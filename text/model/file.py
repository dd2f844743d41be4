"""The model file: a zip of NumPy arrays and one JSON description. It holds no code."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unerase.text.errors import InputError

FORMAT_VERSION = 1
_DESCRIPTION = "model.json"
_LARGEST_MEMBER = 2**30


class ModelFile:
    """Arrays are unpacked when asked for, so a job pays only for the parts that it uses."""

    def __init__(self, content: bytes, name: str) -> None:
        self.content, self.name = content, name
        with self._blaming_the_file():
            self._zip = zipfile.ZipFile(io.BytesIO(content))
            if any(member.file_size > _LARGEST_MEMBER for member in self._zip.infolist()):
                raise ValueError("an array is over 1 GiB")
            self.description: dict[str, Any] = json.loads(self._zip.read(_DESCRIPTION))
            version = self.description["format"]
        if version != FORMAT_VERSION:
            raise InputError(
                f"{name}: this model has format version {version}, and this unerase reads version "
                f"{FORMAT_VERSION}. Upgrade unerase."
            )

    @classmethod
    def create(cls, description: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> "ModelFile":
        """The same input gives the same bytes."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            described = json.dumps({"format": FORMAT_VERSION, **description}, indent=1)
            archive.writestr(zipfile.ZipInfo(_DESCRIPTION), described)
            for key, array in arrays.items():
                member = io.BytesIO()
                np.save(member, array, allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(f"{key}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED)
        return cls(content.getvalue(), "the new model")

    def __getitem__(self, key: str) -> NDArray[Any]:
        with self._blaming_the_file(), self._zip.open(f"{key}.npy") as member:
            array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
        return array

    def keys(self) -> list[str]:
        return [name.removesuffix(".npy") for name in self._zip.namelist() if name != _DESCRIPTION]

    def check(self) -> None:
        """Test every checksum now, so that damage is not met in the middle of a job."""
        with self._blaming_the_file():
            if damaged := self._zip.testzip():
                raise ValueError(f"{damaged} fails its checksum")
            if missing := {"huffman", "weights"} - {*self.description, *self.keys()}:
                raise ValueError(f"it has no {min(missing)}")

    @cached_property
    def digest(self) -> str:
        members = [(member.filename, member.CRC, member.file_size) for member in self._zip.infolist()]
        return hashlib.sha256(repr(members).encode()).hexdigest()[:16]

    @contextmanager
    def _blaming_the_file(self) -> Iterator[None]:
        try:
            yield
        except (
            zipfile.BadZipFile,
            zlib.error,
            KeyError,
            ValueError,
            EOFError,
            TypeError,
            RuntimeError,
        ) as error:
            raise InputError(
                f"{self.name}: not a model file, or a damaged one ({error}). "
                "Copy it again, or make one with `unerase train`."
            ) from None
