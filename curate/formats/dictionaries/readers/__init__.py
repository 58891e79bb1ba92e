"""The dictionary formats. A new one is a module that defines `FORMAT`, and an entry here."""

from curate.formats.dictionaries.readers import (
    cldf,
    freedict,
    lift,
    markup,
    stardict,
    table,
    tei,
    toolbox,
    wiktextract,
    wiktionary_csv,
)

# The first format that matches a file is used.
FORMATS = (
    stardict.FORMAT,
    freedict.FORMAT,
    lift.FORMAT,
    wiktextract.FORMAT,
    cldf.FORMAT,
    wiktionary_csv.FORMAT,
    tei.FORMAT,
    toolbox.FORMAT,
    markup.FORMAT,
    table.FORMAT,
)
