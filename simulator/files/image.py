"""The image format: header lines that start with `#`, then one sector a line in `0`, `1` and `$`."""

import codecs
import json
import re
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from unerase.plugins import Code, Registry
from unerase.text.bits import Bits, from_notation, notation
from unerase.text.errors import InputError
from unerase.text.huffman import HuffmanCode

FORMAT_VERSION = 1
_FIRST_LINE = re.compile(rb"#\s*unerase image (\d+)")
_FIELD = re.compile(rb"#\s*(bytes|sectors|sha256|huffman|code|check):\s*(.*)")
_LONGEST_LINE = 2**23


class Header(NamedTuple):
    """All that is needed to read an image's sectors, whatever has become of the model since."""

    size: int
    sectors: int
    sha256: str
    huffman: HuffmanCode
    code: Code

    def write(self, image: IO[bytes]) -> None:
        fields = {
            "bytes": str(self.size),
            "sectors": str(self.sectors),
            "sha256": self.sha256,
            "huffman": " ".join(self.huffman.codewords.get(byte, "-") for byte in range(256)),
            "code": json.dumps(self.code.portable()),
        }
        lines = [f"{key}: {value}" for key, value in (fields | {"check": _checksum(fields)}).items()]
        image.write("".join(f"# {line}\n" for line in [f"unerase image {FORMAT_VERSION}", *lines]).encode())


class Line(NamedTuple):
    number: int
    bits: Bits | None  # None if the line is malformed


def write_sector(image: IO[bytes], bits: Bits) -> None:
    image.write(notation(bits).encode() + b"\n")


class ImageReader:
    """Reads the header at once and the sectors on demand.

    A malformed or missing sector does not stop the reading, since the rest may be all that a user has
    left. `finish` raises for the first such fault.
    """

    def __init__(self, stream: IO[bytes], name: str, registry: Registry) -> None:
        self.name, self._fault = name, ""
        self._lines = self._nonblank_lines(stream)
        self._first_sector: list[tuple[int, bytes]] = []
        self.header = self._read_header(registry)

    def __iter__(self) -> Iterator[Line]:
        expected, size = self.header.sectors, self.header.code.stored_bits
        count = number = 0
        for lines in (self._first_sector, self._lines):
            for number, line in lines:
                if line.startswith(b"#"):
                    continue
                count += 1
                problem = _problem_with(line, size)
                if (problem or count > expected) and not self._fault:
                    self._fault = (
                        f"line {number}: {problem or f'the header promises only {expected} sectors'}"
                    )
                yield Line(number, None if problem else from_notation(line.decode()))
        if count < expected and not self._fault:
            end = (
                f"line {number}: the image is truncated"
                if number
                else "the image is truncated after its header"
            )
            self._fault = f"{end}: it has {count} of {expected} sectors"

    def finish(self) -> None:
        if self._fault:
            raise self._error(f"{self._fault}. Copy the image again, or write $ for each bit that is lost.")

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self.name}: {problem}")

    def _nonblank_lines(self, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
        for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), b""), 1):
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                yield number, line

    def _read_header(self, registry: Registry) -> Header:
        number, line = next(self._lines, (1, b""))
        if not (first := _FIRST_LINE.fullmatch(line)):
            raise self._error(
                f"line {number}: an image starts with `# unerase image {FORMAT_VERSION}` and is ASCII text "
                "with LF or CRLF line ends. Make one with `unerase encode`."
            )
        if first[1] != b"%d" % FORMAT_VERSION:
            raise self._error(f"format version {first[1].decode()} is newer than this unerase. Upgrade it.")
        fields: dict[str, str] = {}
        for number, line in self._lines:
            if not line.startswith(b"#"):
                self._first_sector.append((number, line))
                break
            if field := _FIELD.fullmatch(line):
                fields[field[1].decode()] = field[2].decode(errors="replace")
        for key in ("bytes", "sectors", "sha256", "huffman", "code", "check"):
            if key not in fields:
                raise self._error(f"line {number}: the header has no `# {key}:` line. Copy the image again.")
        if fields.pop("check") != _checksum(fields):
            raise self._error(
                f"the header (before line {number}) has been edited or damaged: it fails its own check. "
                "Copy it again from the original image."
            )
        try:
            words = {byte: word for byte, word in enumerate(fields["huffman"].split()) if word != "-"}
            code: Any = registry.create_or_explain("code", json.loads(fields["code"]))
            return Header(
                int(fields["bytes"]), int(fields["sectors"]), fields["sha256"], HuffmanCode(words), code
            )
        except ValueError as error:
            raise self._error(f"in the header: {error}") from None


def _checksum(fields: dict[str, str]) -> str:
    """With a wrong Huffman table every sector would still verify, and spell the wrong text."""
    return f"{zlib.crc32(json.dumps(fields, sort_keys=True).encode()):08x}"


def _problem_with(line: bytes, size: int) -> str:
    if stray := line.translate(None, b"01$"):
        column = line.index(stray[:1]) + 1
        return f"column {column} has {chr(stray[0])!a}, where only 0, 1 or $ can stand"
    return "" if len(line) == size else f"a sector has {size} bits, and this line has {len(line)}"
