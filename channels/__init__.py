"""The built-in channels."""

from unerase.channels.bursts import Bursts
from unerase.channels.erasures import Erasure, ExactErasure, ThesisErasure
from unerase.channels.flips import Flip
from unerase.channels.measured import Cells, Measured
from unerase.channels.mlc import Mlc
from unerase.channels.noiseless import Noiseless
from unerase.channels.pcm import Pcm
from unerase.channels.tlc import Tlc
from unerase.plugins import Channel, hookimpl


@hookimpl
def unerase_channels() -> list[type[Channel]]:
    return [Erasure, ExactErasure, ThesisErasure, Bursts, Flip, Mlc, Tlc, Pcm, Cells, Measured, Noiseless]
