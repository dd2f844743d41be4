"""MacKay's alist format for sparse matrices."""

from collections.abc import Iterator

import numpy as np

from unerase.ecc.ldpc.matrix import MOST_EDGES, Matrix, from_columns
from unerase.plugins import TextFile
from unerase.text.errors import InputError
from unerase.text.sector import LARGEST_SECTOR


class _Numbers:
    """The file's numbers in order. Zeros pad the lists in some files and are left out in others."""

    def __init__(self, file: TextFile) -> None:
        self.path, self.line = file.path, 1
        self._words = self._split(file.text)

    def _split(self, text: str) -> Iterator[str]:
        for number, line in enumerate(text.splitlines(), 1):
            for word in line.partition("#")[0].split():
                self.line = number
                yield word

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {problem}. Check that this is a whole alist file.")

    def take(self, count: int, what: str, largest: int, padded: bool = False) -> list[int]:
        numbers: list[int] = []
        while len(numbers) < count:
            if (word := next(self._words, None)) is None:
                raise self.error(f"the file ends before {what}")
            if not (word.isascii() and word.isdigit() and len(word) < 10 and int(word) <= largest):
                raise self.error(f"{what} must be whole numbers up to {largest}, not {word[:20]!r}")
            if int(word) or not padded:
                numbers.append(int(word))
        return numbers

    def finish(self) -> None:
        if any(word != "0" for word in self._words):
            raise self.error("there is more after the last row")


def read_alist(file: TextFile) -> Matrix:
    numbers = _Numbers(file)
    bits, checks = numbers.take(2, "the numbers of columns and rows", LARGEST_SECTOR)
    if not 0 < checks < bits:
        raise numbers.error(
            f"{bits} columns and {checks} rows make no code; the number of columns comes first"
        )
    most_checks, most_bits = numbers.take(2, "the largest column and row weights", bits)
    degrees = numbers.take(bits, "the column weights", most_checks)
    row_weights = numbers.take(checks, "the row weights", most_bits)
    if not 0 < sum(degrees) == sum(row_weights) <= MOST_EDGES:
        raise numbers.error(f"the column and row weights must have equal sums, of 1 to {MOST_EDGES:,}")
    rows: list[set[int]] = [set() for _ in range(checks)]
    check = []
    for bit, degree in enumerate(degrees, 1):
        for row in numbers.take(degree, f"the rows of column {bit}", checks, padded=True):
            if bit in rows[row - 1]:
                raise numbers.error(f"column {bit} lists row {row} twice")
            rows[row - 1].add(bit)
            check.append(row - 1)
    for row, weight in enumerate(row_weights, 1):
        if set(numbers.take(weight, f"the columns of row {row}", bits, padded=True)) != rows[row - 1]:
            raise numbers.error(f"row {row} disagrees with the lists of the columns")
    numbers.finish()
    return from_columns(np.array(degrees, np.int32), np.array(check, np.int32), checks)
