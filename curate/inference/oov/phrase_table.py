"""Formatting translations as a Moses phrase table."""

from collections.abc import Iterable, Iterator

# The escapes of the Moses tokeniser.
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;"}
    | {mark: f"&#{ord(mark)};" for mark in "|[]"}
)
# Moses takes the logarithm of each score.
_MIN_SCORE = 1e-4


def format_phrase_table(rows: Iterable[tuple[str, str, str, float]]) -> Iterator[str]:
    """Yield a line for each (word, donor, translation, confidence). All 4 scores are confidence."""
    for word, _, translation, confidence in sorted(rows):
        links = " ".join(f"0-{index}" for index in range(len(translation.split())))
        scores = " ".join([f"{max(confidence, _MIN_SCORE):.6g}"] * 4)
        yield f"{_escape_text(word)} ||| {_escape_text(translation)} ||| {scores} ||| {links}\n"


def _escape_text(text: str) -> str:
    return " ".join(text.translate(_ESCAPES).split())
