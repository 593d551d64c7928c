"""The `custom` recipe: the speech stages on a user's own data."""

from pathlib import Path

from pydantic import Field

from speechner.corpora.formats import read_labelled
from speechner.corpora.manifest import Utterance
from speechner.corpora.splits import hold_out
from speechner.errors import SpeechnerError, UsageError
from speechner.experiments.experiment import MANIFESTS, SPLITS, Experiment, folder_state
from speechner.experiments.runner import Stage
from speechner.experiments.speech.settings import SpeechSettings, speech_settings
from speechner.experiments.speech.stages import speech_stages
from speechner.languages.table import DEFAULT_LANGUAGE
from speechner.scoring.comparable import main_language

_SPLIT_NAMES = {"train": ("train",), "dev": ("dev", "valid", "validation", "devel"), "test": ("test",)}
_LAYOUT = "give --corpus a folder that holds train.jsonl, and dev.jsonl and test.jsonl if you have them"


class CustomSettings(SpeechSettings):
    # By default the commonest language of the training lines, or else speechner's default.
    language: str | None = None
    # The share of train that is held out as dev, and as test, if the corpus lacks that split.
    held_out_share: float = Field(default=0.1, gt=0, lt=0.5)


def _source(corpus: Path, split: str) -> Path | None:
    """A file or a folder named after the split. A manifest wins over a folder, which may be its audio."""
    named = [
        path
        for path in sorted(corpus.iterdir())
        if path.name.lower().partition(".")[0] in _SPLIT_NAMES[split]
    ]
    found = [path for path in named if path.is_file()] or named
    if len(found) > 1:
        raise SpeechnerError(
            f"{corpus} has several {split} sets, {' and '.join(path.name for path in found)}: keep one"
        )
    return found[0] if found else None


def stages(experiment: Experiment) -> list[Stage]:
    settings, corpus = speech_settings(CustomSettings, experiment.layers), experiment.corpus
    if corpus is None:
        return [
            experiment.without_corpus(_LAYOUT),
            *speech_stages(experiment, settings, DEFAULT_LANGUAGE, ""),
        ]
    sources = {split: path for split in SPLITS if (path := _source(corpus, split))}
    if "train" not in sources:
        raise UsageError(_LAYOUT)
    training = read_labelled(sources["train"])
    language = settings.language or main_language(line.transcript for line in training)

    def in_language(lines: list[Utterance]) -> list[Utterance]:
        return [line.in_language(settings.language or line.language or language) for line in lines]

    def prepare(checkpoints: Path) -> None:
        if not any(line.entities for line in training):
            raise SpeechnerError(
                f'{sources["train"]} holds no entity: give each line its tree in a "tagged" field'
            )
        splits = {"train": training}
        for split in ("test", "dev"):
            if split in sources:
                splits[split] = read_labelled(sources[split])
            else:
                splits["train"], splits[split] = hold_out(splits["train"], settings.held_out_share)
        for split, lines in splits.items():
            if without_audio := [line.id for line in lines if not line.audio]:
                raise SpeechnerError(
                    f"{len(without_audio)} {split} lines have no audio, such as {without_audio[0]!r}"
                )
        experiment.write_splits(*(in_language(splits[split]) for split in SPLITS))

    note = "Scored on the corpus's test set." if "test" in sources else "Scored on lines held out from train."
    defining = [list(map(folder_state, sources.values())), language, settings.held_out_share]
    return [
        Stage(0, "prepare", prepare, MANIFESTS, depends_on=defining),
        *speech_stages(experiment, settings, language, note),
    ]
