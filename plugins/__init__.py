"""The contracts that plug-ins keep, the hooks that they arrive through, and the registry."""

from unerase.plugins.base import FileOption, Plugin, PluginError, Settings, TextFile
from unerase.plugins.channel import Channel, Exposure
from unerase.plugins.code import Code, Feedback
from unerase.plugins.decoder import Decoder, Read, Repair, repair_by
from unerase.plugins.hooks import hookimpl
from unerase.plugins.registry import AnyChannel, AnyCode, AnyDecoder, Registry

__all__ = [
    "AnyChannel",
    "AnyCode",
    "AnyDecoder",
    "Channel",
    "Code",
    "Decoder",
    "Exposure",
    "Feedback",
    "FileOption",
    "Plugin",
    "PluginError",
    "Read",
    "Registry",
    "Repair",
    "Settings",
    "TextFile",
    "hookimpl",
    "repair_by",
]
