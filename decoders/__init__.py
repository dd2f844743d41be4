"""The built-in decoders."""

from unerase.decoders.bcjr import BcjrDirect, BcjrMostProbable
from unerase.decoders.correlation import Correlation
from unerase.decoders.ensemble import Average, Vote
from unerase.decoders.hmm import Hmm1, Hmm2, Hmm2Bigram
from unerase.decoders.interpolated import Interpolated
from unerase.decoders.ngram import Ngram
from unerase.decoders.noisy_channel import NoisyChannel
from unerase.decoders.none import NoDecoder
from unerase.decoders.word_count import WordCount
from unerase.plugins import Decoder, hookimpl


@hookimpl
def unerase_decoders() -> list[type[Decoder]]:
    thesis: list[type[Decoder]] = [WordCount, Hmm1, Hmm2, Hmm2Bigram, BcjrDirect, BcjrMostProbable]
    return [NoDecoder, *thesis, Ngram, NoisyChannel, Correlation, Interpolated, Vote, Average]
