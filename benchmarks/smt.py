"""A phrase-based Swahili-English system (Thot), trained on 14,000 Global Voices pairs."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import machine
from machine.corpora import DictionaryTextCorpus, MemoryText, TextRow
from machine.translation.thot import (
    ThotSmtModelTrainer,
    ThotSmtParameters,
    ThotWordAlignmentModelType as Alignment,
)
from machine.translation.thot.thot_utils import load_smt_decoder, load_smt_model
from oov_data import TRAINING_PAIR_COUNT, read_lines, tokenise_line


class _UntunedTrainer(ThotSmtModelTrainer):
    """Keeps Thot's default decoder weights. Tuning takes ten times as long as training.

    The 1,000 pairs that Thot holds out only tune the language model. Adding them to the translation
    model afterwards would take longer than training on all the others.
    """

    def _tune_translation_model(self, *_: object) -> None:
        pass

    def _train_tune_corpus(self, *_: object) -> None:
        pass


def train_system(directory: Path) -> None:
    template_directory = Path(machine.__file__).parent / "jobs" / "thot" / "thot-new-model"
    shutil.copytree(template_directory, directory, dirs_exist_ok=True)

    def build_corpus(language: str) -> DictionaryTextCorpus:
        text = map(tokenise_line, read_lines("globalvoices", language)[:TRAINING_PAIR_COUNT])
        return DictionaryTextCorpus(
            MemoryText("gv", [TextRow("gv", index, [line]) for index, line in enumerate(text)])
        )

    corpus = build_corpus("sw").align_rows(build_corpus("en"))
    with _UntunedTrainer(Alignment.FAST_ALIGN, corpus, directory / "smt.cfg") as trainer:
        trainer.train()
        trainer.save()


def translate_sentences(directory: Path, sentences: Sequence[str]) -> list[str]:
    """Translate tokenised Swahili to tokenised English. Unknown words are copied."""
    parameters = ThotSmtParameters.load(directory / "smt.cfg")
    model = load_smt_model(Alignment.FAST_ALIGN, parameters)
    results = load_smt_decoder(model, parameters).translate_batch(sentences)
    return [" ".join(result.target) for result in results]
