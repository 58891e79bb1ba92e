"""The interface that all trained models implement, and model loading."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from curate.core.archive import Archive, load_archive
from curate.errors import DataError
from curate.phonology.languages import LanguagePair
from curate.pronunciation.transcriber import TranscriptionResult
from curate.training.attested_pairs import AttestedPairs
from curate.training.record import TrainingRecord

if TYPE_CHECKING:
    from curate.borrowing.saved.model import OriginModel
    from curate.formats.tables.outcome import Outcome

# Each module defines `from_archive(archive)`, and is imported only when needed.
_MODULE_BY_KIND = {
    "mlp": "curate.training.mlp.model",
    "ot": "curate.training.ot.model",
    "origins": "curate.borrowing.saved.model",
}


class Answer(NamedTuple):
    """A predicted word: its spelling, its IPA segments and its cost (lower is better)."""

    word: str
    ipa: str
    cost: float


class Model(Protocol):
    @property
    def kind(self) -> str:
        """`mlp` or `ot`."""

    @property
    def pair(self) -> LanguagePair:
        """The language definitions at training time."""

    @property
    def trained_on(self) -> TrainingRecord | None:
        """Hashes of the training words; None for models of release 0.1.0."""

    @property
    def attested_pairs(self) -> AttestedPairs | None:
        """The training pairs, which `predict` below ignores; None for releases up to 0.2.0."""

    @property
    def seed(self) -> int | None: ...

    def sample_donor_spellings(self) -> list[str]:
        """Return training donors, or else their letters, from which to detect their script."""

    def predict(
        self, words: Sequence[str], readings: Sequence[TranscriptionResult], top: int
    ) -> list[list[Answer]]:
        """Return up to `top` loanwords per donor word, in ascending order of cost."""

    def compute_costs(
        self,
        words: Sequence[str],
        readings: Sequence[TranscriptionResult],
        loans: Sequence[Sequence[str]],
    ) -> list[float]:
        """Return the cost of adapting each word to its item of `loans`; infinite if impossible."""

    def explain(self, word: str, reading: TranscriptionResult) -> str:
        """Return a plain-text explanation of the prediction for `word`."""

    def to_archive(self) -> Archive: ...


ModelT = TypeVar("ModelT", bound=Model)


class TrainingResult(NamedTuple, Generic[ModelT]):
    """A trained model, and the input rows that were kept for training or rejected."""

    model: ModelT
    rows: "Outcome"

    def __repr__(self) -> str:
        kept, rejected = map(len, self.rows)
        return f"<TrainingResult {self.model!r}, kept={kept}, rejected={rejected}>"


def load_model(path: str | Path) -> "Model | OriginModel":
    """Load a model of any kind. Raises DataError if `path` is not a valid model archive."""
    archive = load_archive(Path(path))
    if archive.kind not in _MODULE_BY_KIND:
        raise DataError(f"{path}: this is a saved {archive.kind}, not a model from `curate train`")
    try:
        model: Model | OriginModel = import_module(_MODULE_BY_KIND[archive.kind]).from_archive(
            archive
        )
    except (KeyError, TypeError, ValueError) as error:
        raise DataError(f"{path}: the model is damaged ({error!r})") from error
    return model
