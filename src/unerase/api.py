"""The public API. Import these names from `unerase`."""

import importlib.metadata

from unerase.plugins import (
    AnyDecoder,
    Channel,
    Code,
    Decoder,
    Exposure,
    Feedback,
    FileOption,
    Read,
    Registry,
    Repair,
    hookimpl,
    repair_by,
)
from unerase.simulator.files.commands import damage, decode, encode
from unerase.simulator.reassembly.order import reassemble
from unerase.simulator.report import plot
from unerase.simulator.report.terminal import show
from unerase.simulator.results.results import Results
from unerase.simulator.running.checking import check
from unerase.simulator.running.replay import replay
from unerase.simulator.running.runner import run
from unerase.simulator.scenario.scenario import Scenario
from unerase.text.bits import CERTAIN, ERASED, decide, flip_strength, to_llr
from unerase.text.errors import InputError
from unerase.text.model.model import Model
from unerase.text.model.named import train_model as train

__version__ = importlib.metadata.version("unerase")
__all__ = [
    "CERTAIN",
    "ERASED",
    "AnyDecoder",
    "Channel",
    "Code",
    "Decoder",
    "Exposure",
    "Feedback",
    "FileOption",
    "InputError",
    "Model",
    "Read",
    "Registry",
    "Repair",
    "Results",
    "Scenario",
    "check",
    "damage",
    "decide",
    "decode",
    "encode",
    "flip_strength",
    "hookimpl",
    "plot",
    "reassemble",
    "repair_by",
    "replay",
    "run",
    "show",
    "to_llr",
    "train",
]
