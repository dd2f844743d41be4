"""Models by the names that users give: to load, or to train and save."""

from collections.abc import Callable, Sequence
from pathlib import Path

from unerase.text.corpora import thesis
from unerase.text.corpora.sources import read_documents
from unerase.text.errors import InputError
from unerase.text.model.model import Model
from unerase.text.model.training import DEFAULT_ORDER, Trained, train


def load_model(name: str, folder: Path = Path()) -> Model:
    """`default`, `thesis`, `thesis-held-out`, or a path relative to `folder`."""
    if name == "default":
        return Model.default()
    return thesis.thesis_model(name) if name in thesis.NAMES else Model.load(folder / name)


def train_model(
    sources: Sequence[Path | str] | Path | str,
    out: Path | str | None = None,
    *,
    order: int = DEFAULT_ORDER,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Trained:
    """Train on files, folders and `nltk:` corpora, and save the model to `out` if that is given."""
    names = [str(source) for source in ([sources] if isinstance(sources, Path | str) else sources)]
    if out is not None:
        _check_destination(Path(out))
    documents = [document for name in names for document in read_documents(name)]
    trained = train(
        documents,
        [name if name.startswith("nltk:") else Path(name).name for name in names],
        order,
        on_progress,
    )
    if out is not None:
        trained.model.save(out)
    return trained


def _check_destination(out: Path) -> None:
    if not out.parent.is_dir():
        raise InputError(f"{out}: there is no folder {out.parent}. Make it first.")
    if out.exists():
        try:
            Model.load(out)
        except InputError:
            raise InputError(
                f"{out}: this exists and is not a model. Remove it, or choose another name."
            ) from None
