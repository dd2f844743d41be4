"""The hooks through which unerase finds this package's plug-ins."""

import unerase
from unerase_example.dead_columns import DeadColumns
from unerase_example.word_pairs import WordPairs


@unerase.hookimpl
def unerase_decoders():
    return [WordPairs]


@unerase.hookimpl
def unerase_channels():
    return [DeadColumns]
