"""The search of simplemma's stored lists agrees with simplemma itself."""

import pytest
from simplemma.strategies import DefaultDictionaryFactory, DictionaryLookupStrategy

from curate.borrowing.lemmatiser import Lemmatiser
from curate.phonology.languages import load_language


def test_lemmas_match_those_of_simplemma():
    factory = DefaultDictionaryFactory()
    listed = list(factory.get_dictionary("ms"))[::7]
    forms = [variant for form in listed for variant in (form, form[:-1], form.title(), f"{form}’é")]
    lookup = DictionaryLookupStrategy(factory)
    expected = {form: lemma for form in forms if (lemma := lookup.get_lemma(form, "ms"))}
    assert len(listed) < len(expected) < len(forms)
    assert Lemmatiser(load_language("ms"))(forms) == expected


@pytest.mark.parametrize(
    ("forms", "expected"), [([], {}), (["vitabu", "", "12", "xqz"], {"vitabu": "kitabu"})]
)
def test_list_with_reversed_forms_is_searched(forms, expected):
    assert Lemmatiser(load_language("sw"))(forms) == expected
