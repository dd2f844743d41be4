"""A sparse parity-check matrix."""

import base64
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bits, Ints
from unerase.text.errors import InputError
from unerase.text.jit import helper, inlined
from unerase.text.sector import LARGEST_SECTOR

MOST_EDGES = 1_000_000


class Matrix(NamedTuple):
    """Each 1 of the matrix is an edge between a bit and a check, listed once by bit and once by check."""

    first_edge: Ints  # [bit]; one more entry closes the last
    check: NDArray[np.uint16]  # [edge]
    first_member: Ints  # [check]; one more entry closes the last
    member: NDArray[np.uint16]  # the bits of each check in turn


def from_columns(degrees: Ints, check: Ints, checks: int) -> Matrix:
    """`check` lists the checks of each bit in turn, and `degrees` says how many each has."""
    bit = np.repeat(np.arange(degrees.size), degrees)
    return Matrix(
        np.concatenate([[0], np.cumsum(degrees)]).astype(np.int32),
        check.astype(np.uint16),
        np.concatenate([[0], np.cumsum(np.bincount(check, minlength=checks))]).astype(np.int32),
        bit[np.argsort(check, kind="stable")].astype(np.uint16),
    )


def reorder(matrix: Matrix, order: Ints) -> Matrix:
    """The matrix whose bit i is bit `order[i]` of this one."""
    columns = np.split(matrix.check.astype(np.int32), matrix.first_edge[1:-1])
    checks = matrix.first_member.size - 1
    return from_columns(
        np.diff(matrix.first_edge)[order], np.concatenate([columns[bit] for bit in order]), checks
    )


def pack(matrix: Matrix) -> str:
    """Base64 of zlib of little-endian 16-bit numbers: bits, checks, each bit's degree, each bit's checks."""
    sizes = [matrix.first_edge.size - 1, matrix.first_member.size - 1]
    numbers = np.concatenate([sizes, np.diff(matrix.first_edge), matrix.check]).astype("<u2")
    return base64.b64encode(zlib.compress(numbers.tobytes())).decode()


def unpack(packed: str) -> Matrix:
    try:
        inflater = zlib.decompressobj()
        content = inflater.decompress(base64.b64decode(packed, validate=True), 4 * MOST_EDGES)
        numbers = np.frombuffer(content, "<u2").astype(np.int32)
        (bits, checks), degrees, check = np.split(numbers, [2, 2 + numbers[0]])
        if (
            not inflater.eof
            or degrees.sum() != check.size
            or not check.max() < checks < bits <= LARGEST_SECTOR
        ):
            raise ValueError
    except (ValueError, IndexError, zlib.error):
        raise InputError("the packed matrix is damaged. Copy it again from the original") from None
    return from_columns(degrees, check, int(checks))


@helper
def compute_syndrome(matrix: Matrix, bits: Bits, syndrome: Bits) -> int:
    """Mark the checks that `bits` fails, and count them."""
    failed = 0
    for check in range(syndrome.size):
        parity = 0
        for at in range(np.uint32(matrix.first_member[check]), np.uint32(matrix.first_member[check + 1])):
            parity ^= bits[matrix.member[at]]
        syndrome[check] = parity
        failed += parity
    return failed


@inlined
def flip(matrix: Matrix, bit: int, bits: Bits, syndrome: Bits) -> int:
    """Flip a bit, keeping the syndrome true. Returns the change in the number of failed checks."""
    bits[bit] ^= 1
    change = 0
    for edge in range(matrix.first_edge[bit], matrix.first_edge[bit + 1]):
        syndrome[matrix.check[edge]] ^= 1
        change += 1 if syndrome[matrix.check[edge]] else -1
    return change
