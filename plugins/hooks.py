"""The pluggy hooks through which every plug-in arrives, the built-in ones too."""

from collections.abc import Iterable

import pluggy

from unerase.plugins.channel import Channel
from unerase.plugins.code import Code
from unerase.plugins.decoder import Decoder

PROJECT = "unerase"
hookimpl = pluggy.HookimplMarker(PROJECT)
_hookspec = pluggy.HookspecMarker(PROJECT)


@_hookspec
def unerase_decoders() -> Iterable[type[Decoder]]:
    """The decoder classes that this module offers."""
    return ()


@_hookspec
def unerase_channels() -> Iterable[type[Channel]]:
    """The channel classes that this module offers."""
    return ()


@_hookspec
def unerase_codes() -> Iterable[type[Code]]:
    """The code classes that this module offers."""
    return ()
