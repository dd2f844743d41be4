"""Decoding against the `ldpc` package at 4% erasures: same code, same run, one core"""

import time

import numpy as np
import scipy.sparse
from ldpc import BpDecoder
from texts import brown_for_reporting

import unerase
from unerase.decoders import Ngram
from unerase.ecc import Ldpc
from unerase.simulator.recovery.layering import Rescue
from unerase.simulator.running.stock import Material, Stock
from unerase.text.bits import frozen, to_llr

ROUNDS = 5


def measure(quick):
    model, code, ngram, rng = unerase.Model.default(), Ldpc(), Ngram(), np.random.default_rng(1)
    stock, frames = Stock(Material(model, brown_for_reporting(), False), code), 100 if quick else 3000
    matrix = code.systematic.matrix
    checks = scipy.sparse.csc_matrix(
        (np.ones(matrix.check.size, np.uint8), matrix.check.astype(int), matrix.first_edge)
    )
    peer = BpDecoder(
        checks.tocsr(),
        error_rate=0.1,
        max_iter=50,
        bp_method="product_sum",
        input_vector_type="received_vector",
    )

    def by_peer(llr):
        peer.update_channel_probs(np.where(llr == 0, 0.5, 1e-9))
        return peer.decode((llr < 0).view(np.uint8))

    def jointly(llr):
        return Rescue(code, stock.sector).recover(llr, ngram, model).payload

    work = [
        ("`ldpc` package", 4, by_peer, ""),
        ("our code alone", 4, code.decode, "100"),
        ("code with `ngram`", 10, jointly, "8"),
        ("code with `ngram`", 25, jointly, "2"),
    ]
    # A hopeless read loads every level of effort.
    jointly(frozen(to_llr(stock[0].codeword) * (rng.random(code.stored_bits) >= 0.55)))
    seconds, recovered = np.zeros((len(work), ROUNDS)), np.zeros(len(work), int)
    # The contenders take turns, so that a busy spell slows them alike. The first turn warms up.
    for turn in range(-1, ROUNDS):
        written = [stock[turn * frames // ROUNDS + index] for index in range(frames // ROUNDS)]
        for row, (_, peb, decode, _) in enumerate(work):
            reads = [
                frozen(to_llr(one.codeword) * (rng.random(code.stored_bits) >= peb / 100)) for one in written
            ]
            began = time.process_time()
            answers = [decode(llr) for llr in reads]
            if turn >= 0:
                seconds[row, turn] = time.process_time() - began
                recovered[row] += sum(
                    bits is not None and one.equals(bits) for one, bits in zip(written, answers, strict=True)
                )
    ratios = seconds[0] / seconds
    return [
        {
            "decoder": name,
            "PEB": peb,
            "frames/s": f"{frames / seconds[row].sum():,.0f}",
            "times the peer": f"{seconds[0].sum() / seconds[row].sum():.1f}",
            f"least and most in {ROUNDS} rounds": f"{min(ratios[row]):.1f} to {max(ratios[row]):.1f}",
            "target": target,
            "recovered": f"{recovered[row]} of {frames}",
        }
        for row, (name, peb, _, target) in enumerate(work)
    ]
