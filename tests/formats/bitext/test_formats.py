from helpers import write_file

from curate.formats.bitext.readers import iter_po_units, iter_tmx_units


def test_po_reader_handles_plurals_placeholders_and_accelerators(tmp_path):
    header = 'msgid ""\nmsgstr "Language: ar\\nPlural-Forms: nplurals=2; plural=n==0 ? 0 : 1;\\n"\n'
    message = (
        'msgid "Sa_ve %lu\u2028file &notes"\nmsgid_plural "x"\nmsgstr[0] "لا"\nmsgstr[1] "ملف"\n'
    )
    ((_, texts),) = iter_po_units(write_file(tmp_path / "app.po", f"{header}\n{message}"))
    assert texts == {"en": "Save file notes", "ar": "ملف"}


def test_tmx_reader_splits_words_only_at_unpaired_codes(tmp_path):
    text = "<bpt>b</bpt>B<ept>/b</ept>ook<ph>br</ph>shop"
    file = write_file(tmp_path / "t.tmx", f'<tu><tuv xml:lang="en"><seg>{text}</seg></tuv></tu>')
    assert list(iter_tmx_units(file)) == [(1, {"en": "Book shop"})]
