"""MLP model serialization. Archives of release 0.1.0 lack the header's optional fields."""

import zlib
from typing import Any

import msgspec

from curate.core.archive import Archive
from curate.core.kernels import use_interpreter
from curate.phonology.languages import Language
from curate.phonology.sound_change.letter_alignment import LetterModel
from curate.training.attested_pairs import load_attested_pairs
from curate.training.context_rules import ContextRules
from curate.training.mlp.alphabet import Alphabet, LetterAlphabet, SoundAlphabet
from curate.training.mlp.model import History, MlpModel
from curate.training.mlp.settings import LEGACY_DEFAULTS, MlpSettings
from curate.training.orthography import LearnedOrthography
from curate.training.record import load_training_record
from curate.transducer.encoding.inputs import UNKNOWN_SPELLING, InputEncoder
from curate.transducer.encoding.relatives import AnalogyIndex
from curate.transducer.network.layers import EMBEDDINGS
from curate.transducer.transducer import load_transducer

_SETTINGS_MISMATCH_MESSAGE = "the header's settings differ from those used in training"


class _MlpHeader(msgspec.Struct, kw_only=True):
    settings: dict[str, Any]
    settings_checksum: int | None = None
    seed: int
    donor: Language
    recipient: Language
    layers: list[list[int]]
    sounds: list[str]
    letters: list[str]
    edges: bool
    segments: list[str]
    spellings: dict[str, str]
    spelling_rules: ContextRules | None = None
    repairs_script: bool = msgspec.field(default=False, name="mends_spelling")
    recipient_letters: list[str] = []
    reading_rules: ContextRules | None = None
    doubled: bool = False
    history: History
    pronunciations: dict[str, str]


def to_archive(model: MlpModel) -> Archive:
    encoder, alphabet = model.encoder, model.alphabet
    settings = msgspec.to_builtins(model.settings)
    header = _MlpHeader(
        settings=settings,
        settings_checksum=_compute_checksum(settings),
        seed=model.seed,
        donor=model.donor,
        recipient=alphabet.language,
        layers=[transducer.network.sizes for transducer in model.transducers],
        sounds=encoder.sounds,
        letters=encoder.letters,
        edges=encoder.edges,
        segments=alphabet.segments,
        spellings=alphabet.orthography.table,
        spelling_rules=alphabet.orthography.rules,
        repairs_script=alphabet.orthography.repairs_script,
        history=model.history,
        pronunciations=model.pronunciations,
    )
    if isinstance(alphabet, LetterAlphabet):
        header.recipient_letters, header.reading_rules = alphabet.letters, alphabet.reading_rules
    else:
        header.doubled = alphabet.doubles_long_vowels
    parts = {"spelling": encoder.spelling, "relatives": encoder.relatives}
    arrays: dict[str, Any] = {
        f"{name}_{k}": array for name, part in parts.items() for k, array in enumerate(part or ())
    }
    for index, transducer in enumerate(model.transducers):
        arrays |= transducer.to_arrays(f"{index}_")
    if model.trained_on:
        arrays |= model.trained_on.to_arrays()
    if model.attested_pairs:
        arrays |= model.attested_pairs.to_arrays()
    return Archive("mlp", msgspec.to_builtins(header), arrays)


def from_archive(archive: Archive) -> MlpModel:
    """Load a model. Raises ValueError or KeyError if the header and arrays are inconsistent."""
    header, arrays = msgspec.convert(archive.header, _MlpHeader), archive.arrays
    if header.settings_checksum not in (None, _compute_checksum(header.settings)):
        raise ValueError(_SETTINGS_MISMATCH_MESSAGE)
    settings = msgspec.convert(LEGACY_DEFAULTS | header.settings, MlpSettings)
    parts: dict[str, Any] = {
        name: part(arrays[f"{name}_0"], arrays[f"{name}_1"])
        for name, part in (("spelling", LetterModel), ("relatives", AnalogyIndex))
        if f"{name}_0" in arrays
    }
    model = MlpModel(
        settings,
        header.donor,
        InputEncoder(settings, header.sounds, header.letters, header.edges, **parts),
        _load_alphabet(header, settings),
        [
            load_transducer(arrays, f"{k}_", settings, view)
            for k, view in enumerate(settings.networks)
        ],
        header.seed,
        header.history,
        header.pronunciations,
        load_training_record(arrays),
        load_attested_pairs(arrays, header.donor),
    )
    if header.settings_checksum is None and not _has_matching_input_sizes(model):
        raise ValueError(_SETTINGS_MISMATCH_MESSAGE)
    return model


def _load_alphabet(header: _MlpHeader, settings: MlpSettings) -> Alphabet:
    recipient, segments = header.recipient, header.segments
    orthography = LearnedOrthography(
        header.spellings, recipient.geminate, header.spelling_rules, header.repairs_script
    )
    if header.reading_rules:
        letters = header.recipient_letters
        return LetterAlphabet(recipient, segments, orthography, letters, header.reading_rules)
    return SoundAlphabet(recipient, segments, orthography, settings.phonemic, header.doubled)


def _compute_checksum(settings: dict[str, Any]) -> int:
    return zlib.crc32(msgspec.json.encode(settings, order="sorted"))


def _has_matching_input_sizes(model: MlpModel) -> bool:
    """Return whether the input size implied by the settings matches each network's."""
    settings, encoder = model.settings, model.encoder
    if (settings.letters or settings.has_letter_view) and not encoder.spelling:
        return False
    with use_interpreter(True):
        encoded = encoder([UNKNOWN_SPELLING], ["a"])
    return all(
        encoded.get_inputs(view).slots.shape[1] * transducer.network.get_block(EMBEDDINGS).shape[1]
        == transducer.network.sizes[0]
        for view, transducer in zip(settings.networks, model.transducers, strict=True)
    )
