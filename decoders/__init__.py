"""The built-in decoders."""

from unerase.decoders.bcjr import BcjrDirect, BcjrMostProbable
from unerase.decoders.hmm import Hmm1, Hmm2, Hmm2Bigram
from unerase.decoders.ngram import Ngram
from unerase.decoders.none import NoDecoder
from unerase.decoders.word_count import WordCount
from unerase.plugins import Decoder, hookimpl


@hookimpl
def unerase_decoders() -> list[type[Decoder]]:
    return [NoDecoder, WordCount, Hmm1, Hmm2, Hmm2Bigram, BcjrDirect, BcjrMostProbable, Ngram]
