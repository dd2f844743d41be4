"""Deciding that a guess is right, with a stated chance of being fooled."""

import math

import numpy as np

from unerase.text.bits import BEYOND_DOUBT, ERASED, Bits, Llr
from unerase.text.sector import CRC_BITS, SectorFormat

FALSE_PASS = 1e-6
"""The chance, at most, that a sector is called verified though it is wrong."""
_MOST_CRC_FLIPS = 2


class Verifier:
    """Checks guesses at one sector against its CRC, and keeps account of the risk.

    A wrong guess passes with probability 2^-b, where b is the number of CRC bits that can be compared.
    Every check spends that much of `FALSE_PASS`, and no check is made that it cannot pay for.
    """

    def __init__(self, sector: SectorFormat) -> None:
        self.sector = sector
        self.risk_left = 0.0 if sector.bare else FALSE_PASS
        self._last_guess = b""

    @property
    def codewords_left(self) -> int:
        return int(self.risk_left * 2**CRC_BITS)

    def accepts_codeword(self, codeword: Bits) -> bool:
        """The code's checks supplied the lost CRC bits, knowing nothing of the CRC, so all 32 count."""
        if self.risk_left < 2.0**-CRC_BITS:
            return False
        self.risk_left -= 2.0**-CRC_BITS
        return self.sector.crc_matches(codeword)

    def completed(self, guess: Bits, raw: Llr) -> Bits | None:
        """The guess with its CRC, if that agrees with what is left of the CRC in the read."""
        start = self.sector.crc_start
        if not self.risk_left or guess[:start].max() == ERASED or guess[:start].tobytes() == self._last_guess:
            return None
        self._last_guess = guess[:start].tobytes()
        stored = raw[start : self.sector.size]
        strength = np.abs(stored)
        compared = int(np.count_nonzero(stored))
        doubtful = compared - int(np.count_nonzero(strength >= BEYOND_DOUBT))
        # Forgiving flips makes more wrong guesses pass. A share of the risk is held back for later guesses.
        for flips in range(min(_MOST_CRC_FLIPS, doubtful), -1, -1):
            risk = sum(math.comb(doubtful, count) for count in range(flips + 1)) / 2**compared
            if risk <= self.risk_left / (4 if flips else 2):
                break
        else:
            return None
        self.risk_left -= risk
        crc = self.sector.crc_bits(guess)
        against = strength[(stored != 0) & ((stored < 0) != crc)]
        if against.size > flips or (against >= BEYOND_DOUBT).any():
            return None
        return np.concatenate([guess[:start], crc])
