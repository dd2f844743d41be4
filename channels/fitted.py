"""How far the flash wear models can be trusted."""

from unerase.plugins import Exposure

FITTED_CYCLES = 10_000


def beyond_fit(name: str, exposure: Exposure) -> list[str]:
    if exposure.pe_cycles <= FITTED_CYCLES:
        return []
    return [
        f"This run goes beyond {FITTED_CYCLES:,} program/erase cycles, which is beyond the {name!r} model's "
        "fitted range. Results there are extrapolations."
    ]
