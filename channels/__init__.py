"""The built-in channels."""

from unerase.channels.bursts import Bursts
from unerase.channels.erasures import Erasure, ExactErasure, ThesisErasure
from unerase.channels.flips import Flip
from unerase.plugins import Channel, hookimpl


@hookimpl
def unerase_channels() -> list[type[Channel]]:
    return [Erasure, ExactErasure, ThesisErasure, Bursts, Flip]
