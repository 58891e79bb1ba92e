"""Digests of FLORES sentences, which identify them in an excerpt or a concatenated corpus.

To regenerate the table from files named `flores.LANGUAGE`, as `curate fetch flores` writes them:

    python -m curate.datasets.provenance.sentence_digests FILE...
"""

import hashlib
import sys
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from curate.core.text_io import stream_lines, strip_compression_suffix

_DIGEST_TABLE_PATH = Path(__file__).with_name("flores_digests.tsv")
# With 23,000 digests, about 1 in 180,000 unrelated sentences matches by chance.
_DIGEST_BYTES = 4


def is_flores_sentence(sentence: str) -> bool:
    return bool(sentence) and _compute_digest(sentence) in _load_digests()


def write_digest_table(files: Iterable[Path]) -> None:
    """Write one line per file: its language, then the sorted digests of its sentences."""
    lines = ["language\tdigests\n"]
    for file in sorted(files):
        language = strip_compression_suffix(file).suffix.removeprefix(".")
        digests = sorted(set(map(_compute_digest, stream_lines(file))))
        lines.append(f"{language}\t{' '.join(digests)}\n")
    _DIGEST_TABLE_PATH.write_bytes("".join(lines).encode())


def _compute_digest(sentence: str) -> str:
    """Hash `sentence` without whitespace and case, which tokenizers change."""
    text = "".join(unicodedata.normalize("NFKC", sentence).casefold().split())
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=_DIGEST_BYTES).hexdigest()


@cache
def _load_digests() -> frozenset[str]:
    _header, *lines = _DIGEST_TABLE_PATH.read_text("utf-8").splitlines()
    return frozenset(digest for line in lines for digest in line.split()[1:])


if __name__ == "__main__":
    write_digest_table(map(Path, sys.argv[1:]))
