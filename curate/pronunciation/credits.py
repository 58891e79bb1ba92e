"""Licences and attribution of pronunciation sources and word lists."""

from curate.formats.tables.manifest import SourceMetadata
from curate.phonology.languages.pronunciation_sources import SOURCES

# Keyed by the name in a `*_ipa_source` column, or in a lexicon's `attrs["sources"]`.
CREDITS = {
    source.label: SourceMetadata(*source.credit) for source in SOURCES.values() if source.credit
} | {
    "wordfreq": SourceMetadata(
        "wordfreq",
        "CC-BY-SA-4.0",
        "Robyn Speer (2022), from the corpora that it credits",
        "https://github.com/rspeer/wordfreq",
    ),
    "gruut-lang-sw": SourceMetadata(
        "gruut-lang-sw", "MIT", "Michael Hansen", "https://github.com/rhasspy/gruut"
    ),
}
# Predicted pronunciations of English come from a network trained on CMUdict.
CREDITS["predicted"] = CREDITS["cmudict"]
