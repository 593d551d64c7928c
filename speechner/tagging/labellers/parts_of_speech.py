"""A part-of-speech labeller, learned from treebanks. It stands in for the paper's TreeTagger."""

from collections.abc import Sequence
from pathlib import Path

from speechner.annotation.tokens import plain
from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.corpora.conllu import read_parts_of_speech
from speechner.errors import SpeechnerError
from speechner.languages.spoken import spoken_form
from speechner.tagging.labellers.crf import CrfLabeller, CrfSettings
from speechner.tagging.labellers.labeller import Sentence

_SETTINGS = CrfSettings(l1=0.3, iterations=40, sentence_features=False)


def train_parts_of_speech(
    treebanks: Sequence[Path], *, spoken: bool, language: str | None = None
) -> CrfLabeller | None:
    """From CoNLL-U files, if there are any. With `spoken` it reads spoken forms."""
    if not treebanks:
        return None
    examples = []
    for pairs in (pairs for path in treebanks for pairs in read_parts_of_speech(path)):
        # As a node, a tag follows its word into the spoken form, however many words that makes.
        written = Transcript(
            tuple(Word(word) for word, _ in pairs),
            tuple(Entity(tag, index, index + 1) for index, (_, tag) in enumerate(pairs)),
        )
        read = spoken_form(written, language) if spoken else written
        if tags := [node.label for node in read.entities for _ in range(*node.span)]:
            examples.append((Sentence(tuple(map(plain, read.tokens))), tags))
    if not examples:
        raise SpeechnerError(f"no sentence in {', '.join(map(str, treebanks))}")
    return CrfLabeller.train(examples, [], _SETTINGS)
