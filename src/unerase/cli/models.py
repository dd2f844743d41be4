"""Training models."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def train(
    sources: Annotated[
        list[str], Argument(metavar="TEXT...", help="Files, folders, or corpora as nltk:NAME.")
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="Where to save the model.")],
    order: Annotated[int, Option(min=2, max=12, help="The length of the byte n-grams.")] = 8,
) -> None:
    """Train a model on text in any language, and measure it on a part that was held out."""
    from unerase.simulator.running.progress import Progress
    from unerase.text.errors import printable
    from unerase.text.jit import announcing_compilation
    from unerase.text.model.named import train_model

    with Progress("train") as bar, announcing_compilation(bar.compiling):
        trained = train_model(sources, out, order=order, on_progress=bar.update)
    lexicon = trained.model.lexicon
    print(
        f"{printable(str(out))}: {len(trained.model.file.content) / 1e6:.1f} MB, {lexicon.unknown:,} words, "
        f"{len(lexicon.tags)} {'tags' if trained.tagged else 'word classes (the text has no tags)'}.\n"
        f"On {trained.held_out_characters:,} held-out characters: {trained.model_bits_per_character:.2f} "
        f"bits a character, where its Huffman code spends {trained.huffman_bits_per_character:.2f}."
    )


COMMANDS: dict[str, Callable[..., None]] = {"train": train}
