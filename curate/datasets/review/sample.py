"""Precision estimates from a reviewed random sample of pairs."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath
from statistics import NormalDist

import msgspec

from curate.datasets.review.corrections import REJECT, REMOVE, Correction, Corrections
from curate.datasets.review.identity import WordIdentity
from curate.formats.tables.manifest import ManifestStep

_CONFIDENCE = 0.95
_ALL_KINDS = "all"
# Prefixes of the commands that determine which pairs a list has.
_SOURCE_COMMANDS = ("gather", "mine", "detect")
_LIST_ID_LENGTH = 10


class ReviewSample(msgspec.Struct):
    """Counts for a sample of pairs of `kind`. A pair is correct only if it is of that kind."""

    kind: str
    size: int = msgspec.field(name="drawn")
    judged_count: int = msgspec.field(name="judged")
    correct_count: int = msgspec.field(name="right")
    correct_donor_count: int = msgspec.field(name="with_right_donor")
    judges: list[str]
    list_ids: list[str] = []

    def describes_list(self, list_id: str) -> bool:
        """Return False if a line of the sample was drawn from another list than `list_id`."""
        return set(self.list_ids) <= {list_id}

    def compute_interval(self, correct_count: int) -> tuple[float, float]:
        """Return a 95% interval. Unjudged pairs may be the hard ones, so they widen both bounds."""
        low, _ = compute_wilson_interval(correct_count, self.size)
        _, high = compute_wilson_interval(correct_count + self.size - self.judged_count, self.size)
        return low, high


def compute_list_id(steps: Sequence[ManifestStep]) -> str:
    """Return a digest of the inputs and options that produced the list, excluding corrections."""
    source_steps = [step for step in steps if step.command.startswith(_SOURCE_COMMANDS)]
    intermediate_digests = {digest for step in steps for digest in step.outputs.values()}
    parts: list[object] = []
    for step in source_steps:
        file_names = {PurePath(name).name for name in step.inputs}
        options = {
            name: _drop_file_names(value, file_names)
            for name, value in step.options.items()
            if name != "corrections"
        }
        digests = {d for name, d in step.inputs.items() if name != step.options.get("corrections")}
        parts += [step.command, step.version, options, sorted(digests - intermediate_digests)]
    if not source_steps:
        parts = [step.inputs.get(str(step.options.get("table"))) for step in steps[:1]]
    digest = hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
    return f"list-{digest[:_LIST_ID_LENGTH]}"  # the prefix stops spreadsheets reading a number


def _drop_file_names(value: object, file_names: Collection[str]) -> object:
    """Replace input paths with "", so that moving a file does not change the list's identifier."""
    if isinstance(value, list | tuple):
        return [_drop_file_names(item, file_names) for item in value]
    if isinstance(value, str) and PurePath(value.rpartition("=")[2]).name in file_names:
        return ""
    return value


def select_current_samples(steps: Sequence[ManifestStep]) -> list[ReviewSample]:
    """Return the most recently recorded samples that were judged and drawn from this list."""
    list_id = compute_list_id(steps)
    for step in reversed(steps):
        if "samples" in step.facts:
            samples = msgspec.convert(step.facts["samples"], list[ReviewSample])
            return [s for s in samples if s.judged_count and s.describes_list(list_id)]
    return []


def summarize_samples(corrections: Corrections, donor_identity: WordIdentity) -> list[ReviewSample]:
    """Return the counts for each sample named in the `sample` column of `corrections`."""
    corrections_by_kind: dict[str, list[Correction]] = defaultdict(list)
    # A key with a kind includes the lines of the key without one, which must not count again.
    included_keys = {key.without_kind for key in corrections if key.of_kind}
    for key, correction in corrections.items():
        if key in included_keys:
            continue
        for kind in correction.cells.get("sample", "").split():
            corrections_by_kind[kind].append(correction)
    return [
        _summarize_sample(kind, sampled_corrections, donor_identity)
        for kind, sampled_corrections in corrections_by_kind.items()
    ]


def summarize_word_sample(lines: Iterable[Correction], list_id: str) -> list[ReviewSample]:
    """Return the judged sample of predicted loans, if any. `donor_lang` is a line's prediction."""
    sampled = [
        line.cells
        for line in lines
        if "sample" in line.cells and line.cells.get("sample_list", list_id) == list_id
    ]
    judged = [c for c in sampled if "origin" in c or c.get("decision") in (REJECT, REMOVE)]
    loans = [cells for cells in judged if cells.get("origin", "native") != "native"]
    sample = ReviewSample(
        "loan",
        size=len(sampled),
        judged_count=len(judged),
        correct_count=len(loans),
        correct_donor_count=sum(c["origin"] == c.get("donor_lang", "loan") for c in loans),
        judges=sorted({cells["judge"] for cells in judged if "judge" in cells}),
    )
    return [sample] if judged else []


def _summarize_sample(
    kind: str, corrections: list[Correction], donor_identity: WordIdentity
) -> ReviewSample:
    judged = [
        correction
        for correction in corrections
        if correction.decision or _has_other_kind(correction, kind)
    ]
    correct = [
        correction
        for correction in judged
        if correction.decision != REJECT and not _has_other_kind(correction, kind)
    ]
    return ReviewSample(
        kind,
        size=len(corrections),
        judged_count=len(judged),
        correct_count=len(correct),
        correct_donor_count=sum(
            donor_identity.is_same_word(cells["donor"], cells.get("new_donor", cells["donor"]))
            for cells in (correction.cells for correction in correct)
        ),
        judges=sorted(
            {correction.cells["judge"] for correction in judged if "judge" in correction.cells}
        ),
        list_ids=sorted({line.cells.get("sample_list", "") for line in corrections} - {""}),
    )


def _has_other_kind(correction: Correction, kind: str) -> bool:
    return kind not in (_ALL_KINDS, correction.cells.get("kind", kind))


def compute_wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a proportion."""
    z = NormalDist().inv_cdf((1 + _CONFIDENCE) / 2)
    centre = (successes + z**2 / 2) / (trials + z**2)
    half_width = (
        z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    )
    return max(0.0, centre - half_width), min(1.0, centre + half_width)
