"""What the results say, in sentences."""

from unerase.simulator.report.wording import decoder_names, grouped, number, point_name, star_note, unit
from unerase.simulator.results.results import Results, Row, rated
from unerase.text.errors import printable

TITLE = "The best against the rest (paired test on the same reads)"
_SIGNIFICANT = 0.05


def verdicts(results: Results) -> list[str]:
    """For each point, whether its best decoder really beats the others.

    The best is held to its least favourable two-sided test, which allows for having picked it afterwards.
    """
    names, pairs = decoder_names(results), grouped(results.pairs, results.keys)
    sentences = []
    for point, rows in grouped(rated(results.rows), results.keys).items():
        if point in pairs:
            where = point_name(rows[0], results.keys)
            sentences.append(
                f"{where}{': ' * bool(where)}{_verdict(rows, pairs[point], names, unit(results))}"
            )
    return sentences


def remarks(results: Results) -> list[str]:
    """All that a reader should know before quoting a figure."""
    sentences = [star_note(results)]
    if limit := results.limit:
        sentences.append(
            f"Limit: no decoder with this model and no side information works past {limit['peb']:.1f}% "
            f"erased. That is 1 - R·H/L, with rate R = {limit['rate']:.3f}, "
            f"H = {limit['model_bits_per_byte']:.2f} bits a byte under the model, "
            f"and L = {limit['huffman_bits_per_byte']:.2f} as stored."
        )
    if silent := sum(row["silent"] for row in results.rows):
        sentences.append(f"{silent:,} wrong sectors passed as verified: see `silent` in results.csv.")
    return [printable(sentence) for sentence in [*sentences, *results.notes] if sentence]


def _verdict(rows: list[Row], pairs: list[Row], names: dict[str, str], trial: str) -> str:
    if not any(pair["only_first"] or pair["only_second"] for pair in pairs):
        return f"no {trial} tells the decoders apart."
    best = min(rows, key=lambda row: row["failure_rate"])["decoder"]
    duels = [
        (pair["p_value"], pair[f"only_{own}"], pair[f"only_{other}"], names[pair[other]])
        for pair in pairs
        for own, other in (("first", "second"), ("second", "first"))
        if pair[own] == best
    ]
    beaten = [duel for duel in duels if duel[0] < _SIGNIFICANT and duel[1] > duel[2]]
    if len(beaten) == len(duels):
        p_value, wins, losses, rival = max(duels)
        whom = f"all others (closest: {rival}, " if len(duels) > 1 else f"{rival!r} ("
        return f"{names[best]} beats {whom}{wins:,} {trial}s to {losses:,}, {_chance(p_value)})."
    if not beaten:
        return f"no clear winner ({_chance(min(duels)[0])} at best)."
    level = [names[best], *(duel[3] for duel in duels if duel not in beaten)]
    top = " and ".join(level) if len(level) == 2 else f"the top {len(level)}"
    behind = repr(beaten[0][3]) if len(beaten) == 1 else f"the other {len(beaten)}"
    return f"no clear winner among {top}; {names[best]} beats {behind}."


def _chance(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {number(p_value, 2)}"
