"""What each level of `ngram`'s effort adds, on the same 200 reads of Brown at 44% erasures"""

from rates import erasures, milliseconds, recovered, run_on
from texts import brown_for_reporting

LEVELS = {
    3: "byte 8-gram, up to 128 contexts a bit",
    4: "adds the word trigram, and repeats and layout learnt from the last guess",
    5: "learns again, 400 contexts (the default)",
    6: "learns again, 1,200 contexts",
}


def measure(quick):
    decoders = [{"name": "ngram", "effort": effort} for effort in LEVELS]
    results = run_on(brown_for_reporting(), 6 if quick else 200, channel=erasures(44), decoders=decoders)
    return [
        {
            "effort": effort,
            "its last search": what,
            "recovered, %": recovered(row),
            "of those, by the code's guesses": row["by_guess"],
            "ms a sector": milliseconds(row),
        }
        for (effort, what), row in zip(LEVELS.items(), results.rows, strict=True)
    ]
