"""The `media` recipe. With the dialogues' audio, it runs the speech stages too."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import soundfile

from speechner import workers
from speechner.audio.folders import audio_files
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.corpora.manifest import Utterance, read_manifest, transcripts_of, with_unique_ids
from speechner.corpora.media import Turn, read_media
from speechner.errors import SpeechnerError
from speechner.experiments.experiment import MANIFESTS, SPLITS, Experiment
from speechner.experiments.runner import Stage
from speechner.experiments.slots.comparison import Comparison, SlotSettings
from speechner.experiments.speech.decoding import Decoding
from speechner.experiments.speech.language_models import lm_stage
from speechner.experiments.speech.rows import Rows, decoded_file
from speechner.experiments.speech.scoring import system_row
from speechner.experiments.speech.settings import SpeechSettings, speech_settings
from speechner.experiments.speech.training import training_stages
from speechner.scoring.campaigns.concepts import added, count_concepts
from speechner.scoring.report import score_corpus
from speechner.storage.atomic import atomic_file

log = logging.getLogger(__name__)

_NOTE = "Scored on the callers' turns of MEDIA's test set, with concepts alone: no specifier, mode or value."
_PAPER = {
    "boosting": 77.11,
    "mlp-softmax": 83.60,
    "mlp-crf": 86.34,
    "bi-jordan": 86.15,
    "bi-ejordan": 86.97,
    "bigru-crf": 86.69,
}


class MediaSettings(SlotSettings, SpeechSettings):
    # False leaves the speech stages out, even if the corpus has audio.
    speech: bool = True


def stages(experiment: Experiment) -> list[Stage]:
    settings, corpus = speech_settings(MediaSettings, experiment.layers), experiment.corpus
    comparison = Comparison(experiment, settings, _NOTE, _PAPER, spoken=True)
    if corpus is None:
        advice = (
            "MEDIA is sold by ELRA (E0024, and S0272 for its audio) and cannot be downloaded: give its "
            "folder with --corpus. Without a licence, `speechner recipe massive` runs the same taggers"
        )
        return [experiment.without_corpus(advice), *comparison.stages()]
    workdir = experiment.workdir.resolve()
    found = audio_files(corpus) if settings.speech else []
    recordings = {path.stem.lower(): path for path in found if workdir not in path.parents}

    def prepare(checkpoints: Path) -> None:
        splits = [read_media(corpus, split) for split in SPLITS]
        lines = (_with_audio(turns, recordings, experiment.workdir / "audio") for turns in splits)
        experiment.write_splits(*(with_unique_ids(list(split)) for split in lines))

    preparation = Stage(
        0,
        "prepare",
        prepare,
        MANIFESTS,
        depends_on=[experiment.corpus_state(), bool(recordings)],
        other_outputs=["audio"] if recordings else [],
    )
    if not recordings:
        return [preparation, *comparison.stages()]
    train, tag, score = comparison.stages()
    decode = Decoding(experiment, settings, "fr", {}, tagger_folder="models").stage()

    def tag_and_decode(checkpoints: Path) -> None:
        workers.by_leader(lambda: tag.run(checkpoints))
        decode.run(checkpoints)

    return [
        preparation,
        *training_stages(experiment, settings),
        lm_stage(experiment, settings, "fr"),
        train,
        replace(decode, run=tag_and_decode, outputs=[*tag.outputs, *decode.outputs]),
        replace(score, run=lambda _: comparison.write({"speech": list(_speech_rows(experiment, settings))})),
    ]


def _with_audio(turns: Sequence[Turn], recordings: Mapping[str, Path], folder: Path) -> Iterator[Utterance]:
    """The caller's channel of each dialogue is written to a file of its own, at the models' rate."""
    written: dict[tuple[str, int | None], Path] = {}
    missing = sorted({turn.dialogue for turn in turns if turn.dialogue.lower() not in recordings})
    if recordings and missing:
        log.warning("%d dialogues have no recording, such as %s", len(missing), missing[0])
    for line, dialogue, channel in turns:
        if (source := recordings.get(dialogue.lower())) and (dialogue, channel) not in written:
            try:
                stereo = soundfile.info(source).channels > 1
            except soundfile.SoundFileError as error:
                raise SpeechnerError(f"{source}: not readable as WAV or FLAC") from error
            written[dialogue, channel] = folder / f"{source.stem}-{channel or 'mixed'}.flac"
            with atomic_file(written[dialogue, channel]) as staging:
                samples = read_samples(source, channel=channel if stereo else None)
                soundfile.write(staging, samples, SAMPLE_RATE, format="FLAC")
        yield replace(line, audio=written.get((dialogue, channel)))


def _speech_rows(experiment: Experiment, settings: MediaSettings) -> Iterator[dict[str, object]]:
    references = transcripts_of(experiment.read_split("test"))
    rows = Rows(settings)
    for name in rows.systems:
        if (path := experiment.workdir / decoded_file(name)).exists():
            hypotheses, kind = transcripts_of(read_manifest(path)), rows.kinds[name]
            figures = system_row(name, kind, score_corpus(references, hypotheses))
            # In this recipe `cer` is the concept error rate.
            concepts = added(count_concepts(references, hypotheses)).rates()
            yield figures | {"cer": concepts["cer"] if kind.finds_entities else None}
