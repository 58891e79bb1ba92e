"""Lexibank's requirements beyond valid CLDF."""

import json
import unicodedata
import zipfile
from importlib.resources import files

import pandas as pd
import pytest
from hypothesis import given, strategies as st
from publishing_helpers import write_scored_pairs, write_tsv
from pycldf import Dataset

from curate.publishing.export import bipa
from curate.publishing.export.correspondences import iter_alignments

TONAL = """donor|recipient|gloss|Concepticon_ID|donor_ipa|recipient_ipa
café|cà phê|coffee|2496|kafe|kaː˨˩ fe˧
gare|ga|station||ɡaʁ|ɣaː³³
chou fleur|súp lơ|||ʃu # flœʁ|súp ləː˧ˀ˥"""


def load_clts_graphemes():
    """pyclts ships no data, but linse, by the same authors, has the list of known graphemes."""
    with zipfile.ZipFile(files("linse") / "data" / "clts.zip") as archive:
        return {
            unicodedata.normalize("NFC", sound) for sound in json.loads(archive.read("clts.json"))
        }


def export_cldf(curate, path, *options):
    curate("align", path, "-o", "aligned.tsv")
    curate("export", "aligned.tsv", "--format", "cldf", *options, "-o", "set")
    wordlist = Dataset.from_metadata("set/cldf-metadata.json")
    assert wordlist.validate()
    return wordlist


@pytest.mark.parametrize("is_tonal", [False, True])
def test_segments_are_in_clts_and_alignments_spell_them(curate, is_tonal):
    tonal = write_tsv("tonal.tsv", TONAL, donor_lang="fr", recipient_lang="vi")
    wordlist = export_cldf(curate, tonal if is_tonal else write_scored_pairs())
    forms = {form["ID"]: form["Segments"] for form in wordlist["FormTable"]}
    sounds = {segment.rpartition("/")[2] for segments in forms.values() for segment in segments} - {
        "+"
    }
    assert sounds - load_clts_graphemes() == set()
    aligned = list(wordlist["CognateTable"])
    assert len(aligned) == len(forms)
    for donor, loan in zip(aligned[::2], aligned[1::2], strict=True):
        assert len(donor["Alignment"]) == len(loan["Alignment"])
        for row in (donor, loan):
            assert [site for site in row["Alignment"] if site != "-"] == forms[row["Form_ID"]]
    expected = ["k aː ²¹ f e ³", "s ú/u p l əː ³ˀ⁵/³⁵"] if is_tonal else ["k oː h iː", "tɕ iː m u"]
    assert set(expected) <= set(map(" ".join, forms.values()))


def test_writes_catalogue_ids_sources_and_authors(curate):
    tonal = write_tsv("tonal.tsv", TONAL, donor_lang="fr", recipient_lang="vi")
    wordlist = export_cldf(curate, tonal, "--author", "The Loan Lab", "--citation", "Loan Lab 2026")
    assert [row["Glottocode"] for row in wordlist["LanguageTable"]] == ["stan1290", "viet1252"]
    assert [row["Concepticon_ID"] for row in wordlist["ParameterTable"]] == ["2496", None, None]
    for component in ("FormTable", "BorrowingTable"):
        keys = {key for row in wordlist[component] for key in row["Source"]}
        assert [wordlist.sources[key]["title"] for key in keys] == ["tonal.tsv"]
    assert wordlist.properties["dc:creator"] == ["The Loan Lab"]
    assert wordlist.properties["dc:bibliographicCitation"] == "Loan Lab 2026"


CHUNKS = st.tuples(
    st.sampled_from(["_", "t", "a", "o³⁵", "ː"]), st.sampled_from("_tj"), st.sampled_from("_uː")
)


@given(st.lists(st.sampled_from(["k", "t͡ʃ", "ˈa", "iː", "ː", "a˥˩", "#"])), st.data())
def test_any_alignment_spells_both_words(donor_tail, data):
    donor = ["b", *donor_tail]
    input_count = sum({"#": 0, "iː": 2}.get(segment, 1) for segment in donor)
    chunks = [
        ("p", "_", "_"),
        *data.draw(st.lists(CHUNKS, min_size=input_count - 1, max_size=input_count - 1)),
    ]
    groups = dict(
        zip(["head", "consonant", "vowel"], map(" ".join, zip(*chunks, strict=True)), strict=True)
    )
    loan = [segment for chunk in chunks for segment in chunk if segment != "_"]
    (alignment,) = iter_alignments(pd.DataFrame([{"donor_ipa": " ".join(donor), **groups}]))
    donor_sites, recipient_sites = (sites.split() for sites in bipa.format_alignment(alignment))
    assert len(donor_sites) == len(recipient_sites)
    for sites, word in ((donor_sites, donor), (recipient_sites, loan)):
        assert [site for site in sites if site != "-"] == bipa.format_segments(
            " ".join(word)
        ).split()


@pytest.mark.parametrize(
    ("code", "expected"),
    [("es", "stan1288"), ("xbr", "kamb1299"), ("nrm", "naro1251"), ("nrf", "norm1245")],
)
def test_glottocode_matches_iso_code(curate, code, expected):
    table = write_tsv("x.tsv", "donor|recipient\nbus|bus", donor_lang="en", recipient_lang=code)
    curate("export", table, "--format", "cldf", "-o", "set")
    languages = Dataset.from_metadata("set/cldf-metadata.json")["LanguageTable"]
    assert [row["Glottocode"] for row in languages] == ["stan1293", expected]
