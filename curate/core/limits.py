"""Input size limits, documented in docs/reference/limits.md."""

MAX_WORD_CHARACTERS = 200
MAX_LINE_CHARACTERS = 1_000_000
# Applies to files read into memory, after decompression. Bitexts are streamed and have no limit.
MAX_FILE_CHARACTERS = 1_000_000_000
MAX_SETTINGS_CHARACTERS = 1_000_000
MAX_LINES_ABOVE_HEADER = 50
MAX_SENTENCE_WORDS = 1_000
MAX_ANSWERS = 100
MAX_COLUMNS = 1_000
MAX_SHEET_ROWS, MAX_SHEET_CELLS = 1_048_576, 50_000_000
# Nesting depth of XML elements, and number of parts in a dotted TOML key.
MAX_DEPTH = 100
MAX_XML_ENTRY_BYTES = 100_000_000
