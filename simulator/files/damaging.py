"""Passing an image through a channel."""

from collections.abc import Callable, Iterable
from typing import IO

import numpy as np

from unerase.plugins import Channel, Exposure
from unerase.plugins.decoder import checked_llr
from unerase.simulator.device.noise import noise_key
from unerase.simulator.files.image import ImageReader, Line, write_sector
from unerase.text.bits import ERASED, decide, frozen
from unerase.text.errors import InputError

MOST_SHUFFLED_SECTORS = 5000


def damage_stream(
    reader: ImageReader,
    image: IO[bytes],
    channel: Channel,
    wear: Exposure,
    seed: int,
    shuffle: bool,
    on_progress: Callable[[float], None],
) -> None:
    """An image holds no confidences, so a soft read is cut down to 0, 1 and erased."""
    if channel.spares_delimiters:
        raise InputError(f"the channel {channel.name!r} needs word boundaries, which an image does not have.")
    for name in ("pe_cycles", "retention_hours"):
        if getattr(wear, name) and name not in channel.responds_to():
            raise InputError(f"{name} has no effect on this {channel.name!r} channel. Remove it.")
    lines: Iterable[Line] = reader
    if shuffle:
        check_shuffled_size(reader)
        lines = list(reader)
        np.random.default_rng(noise_key(seed, "order")).shuffle(lines)
    reader.header.write(image)
    for index, (_, bits) in enumerate(lines):
        if bits is None:
            break
        key = noise_key(seed, index)
        read = decide(
            checked_llr(
                channel.read(frozen((bits == 1).view(np.uint8)), wear._replace(key=key, place_key=key)),
                bits.size,
            )
        )
        read[bits == ERASED] = ERASED
        write_sector(image, read)
        if index % 256 == 0:
            on_progress(index / max(reader.header.sectors, 1))
    reader.finish()


def check_shuffled_size(reader: ImageReader) -> None:
    if reader.header.sectors > MOST_SHUFFLED_SECTORS:
        raise InputError(
            f"{reader.name}: it has {reader.header.sectors:,} sectors, and at most "
            f"{MOST_SHUFFLED_SECTORS:,} can be out of order. Split the file."
        )
