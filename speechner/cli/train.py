"""`speechner train`. Its imports wait for the sub-command, so that each needs only its own libraries."""

import logging
from pathlib import Path
from typing import get_args

import click

from speechner import workers
from speechner.acoustic.settings import PRESETS, acoustic_settings
from speechner.annotation.targets import Level, at_level
from speechner.cli.options import (
    PATH,
    device_option,
    jobs_option,
    model_folder_option,
    settings_options,
    together,
)
from speechner.cores import default_jobs
from speechner.corpora.formats import read_labelled
from speechner.corpora.manifest import Utterance, with_unique_ids
from speechner.corpora.splits import hold_out
from speechner.errors import UsageError
from speechner.settings import user_layer, validated
from speechner.storage.model_folder import check_replaceable

log = logging.getLogger(__name__)

_DEV_SHARE = 0.1
# Below this, a tagger's dev set would say nothing, and might take the only example of a label.
_FEW_LINES = 50
_SAME_AS_PARENT = "--output would replace the model of --init; choose another"

_common_options = together(
    click.argument("manifests", metavar="MANIFEST...", nargs=-1, required=True, type=PATH),
    click.option(
        "--dev",
        type=PATH,
        metavar="MANIFEST",
        show_default="a tenth of the speakers, or of the lines",
        help="Data that is held out, to choose the best epoch and tune the settings.",
    ),
    click.option(
        "--output",
        required=True,
        type=PATH,
        metavar="DIR",
        help="The folder to save the model in. An earlier model there is replaced, and your other files "
        "stay. Checkpoints go to DIR.training.",
    ),
    click.option(
        "--language",
        metavar="CODE",
        show_default="the manifest's, else fr",
        help="The language in which numbers are spelled out.",
    ),
    settings_options,
    device_option,
)


@click.group()
def train() -> None:
    """Train an acoustic model or a tagger on your own data.

    If a run is stopped, run the same command again to resume it.
    """


@train.command()
@_common_options
@click.option(
    "--level",
    type=click.Choice(get_args(Level)),
    default="full",
    help="Which tags to learn: none, only those of entity types, or their components too.",
)
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    default="small",
    help="The size of the network and its training settings. `paper` needs a GPU.",
)
@click.option(
    "--encoder",
    metavar="MODEL",
    help="Build on a pretrained model: `parakeet`, or a wav2vec 2.0 or Whisper encoder given as a "
    "Hugging Face name or a folder.",
)
@click.option(
    "--features",
    type=PATH,
    metavar="DIR",
    show_default="in the checkpoints' folder",
    help="The folder that caches the output of a frozen encoder, or else 16 kHz copies of the clips. "
    "Give several runs the same folder to compute them only once.",
)
@model_folder_option("--init", help="Start from the weights of this model, except those of its output layer.")
@click.option(
    "--lm",
    type=PATH,
    metavar="FILE",
    help="Save this n-gram model with the network, and tune its weights on the dev data.",
)
@jobs_option
def acoustic(
    manifests: tuple[Path, ...],
    dev: Path | None,
    output: Path,
    language: str | None,
    config: Path | None,
    overrides: tuple[str, ...],
    device: str,
    level: Level,
    preset: str,
    encoder: str | None,
    init: Path | None,
    lm: Path | None,
    jobs: int | None,
    features: Path | None = None,
) -> None:
    """Train a CTC acoustic model, which writes words and, if you wish, entity tags."""
    if init and init.resolve() == output.resolve():
        raise UsageError(_SAME_AS_PARENT)
    if encoder and init:
        raise UsageError("--init keeps the encoder of its model: leave out --encoder")
    settings = acoustic_settings(
        preset, {"encoder": {"name": encoder}} if encoder else {}, user_layer(config, overrides)
    )
    # The --lm may be the earlier model's own, since it is saved again as it is.
    check_replaceable(output, filter(None, [*manifests, dev, config, init]))
    training_set, dev_set = _read_sets(manifests, dev, language)

    from speechner.lm.model import NgramModel
    from speechner.recognisers.ctc import CtcRecogniser, ctc_folder
    from speechner.recognisers.ctc_models import train_ctc_model
    from speechner.scoring.comparable import main_language
    from speechner.training.device import choose_device

    choose_device(device)
    if lm:
        labels = {node.label for line in training_set for node, _ in at_level(line.transcript, level).nodes()}
        NgramModel(lm).check_tags(labels)
    parent = CtcRecogniser.load(ctc_folder(init), "cpu", greedy=True).acoustic if init else None
    model = train_ctc_model(
        training_set,
        dev_set,
        settings,
        _workdir(output),
        level=level,
        init=parent,
        device=device,
        feature_folder=features,
    )
    trees = [at_level(line.transcript, level) for line in training_set]
    recogniser = CtcRecogniser(model, None, main_language(trees), jobs or default_jobs()).knowing(trees)
    workers.by_leader(lambda: (recogniser.with_lm(lm).tuned(dev_set) if lm else recogniser).save(output))
    log.info("saved %s", output)


@train.command()
@_common_options
@click.option(
    "--tagger",
    "name",
    show_default="3pass-crf, or with --init 3pass-transformer",
    help="The kind of tagger. For nested entities, choose binary-crf, 1pass-crf, 3pass-crf, "
    "3pass-bilstm-crf or 3pass-transformer. You can also choose boosting, mlp-softmax, mlp-crf, elman, "
    "jordan, ejordan, bi-jordan, bi-ejordan, bigru-crf or bi-ejordan-crf, alone or with the prefix `3pass-`.",
)
@click.option(
    "--init",
    metavar="shipped|DIR",
    help="Start from the shipped tagger, or from a transformer tagger that you trained. "
    "It learns your corrections and any new labels, and keeps what it knows.",
)
@click.option(
    "--treebank",
    "treebanks",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Learn parts of speech from this CoNLL-U file, and use them as features. "
    "You can repeat this option.",
)
@click.option(
    "--recogniser",
    type=PATH,
    metavar="DIR",
    help="Save the tagger together with this CTC model, which then recognises the speech. "
    "Without it, `decode` uses the default recogniser.",
)
def tagger(
    manifests: tuple[Path, ...],
    dev: Path | None,
    output: Path,
    language: str | None,
    config: Path | None,
    overrides: tuple[str, ...],
    device: str,
    name: str | None,
    init: str | None,
    treebanks: tuple[Path, ...],
    recogniser: Path | None,
) -> None:
    """Train a text tagger, on manifests or any files that `convert` reads. It needs no audio."""
    from speechner.systems.folders import save_pipeline
    from speechner.tagging.catalogue import SHIPPED_TAGGER, TRANSFORMER, TaggerSettings, train_tagger
    from speechner.tagging.labellers.parts_of_speech import train_parts_of_speech
    from speechner.tagging.transformer.settings import ADAPTING

    parent = SHIPPED_TAGGER if init == "shipped" else Path(init) if init else None
    if parent and parent.resolve() == output.resolve():
        raise UsageError(_SAME_AS_PARENT)
    settings = validated(
        TaggerSettings, {"transformer": ADAPTING} if init else {}, user_layer(config, overrides)
    )
    check_replaceable(output, filter(None, [*manifests, dev, config, parent, recogniser, *treebanks]))
    ctc = None
    if recogniser:
        from speechner.recognisers.ctc import CtcRecogniser, ctc_folder

        ctc = CtcRecogniser.load(ctc_folder(recogniser), "cpu")
    training_set, dev_set = (
        [line.transcript for line in lines] for lines in _read_sets(manifests, dev, language, _FEW_LINES)
    )

    def learn() -> None:
        trained = train_tagger(
            name or (TRANSFORMER if init else "3pass-crf"),
            training_set,
            dev_set,
            settings,
            _workdir(output),
            spoken=bool(ctc),
            device=device,
            init=parent,
            parts_of_speech=train_parts_of_speech(treebanks, spoken=bool(ctc), language=language),
        )
        if ctc:
            save_pipeline(output, ctc, trained)
        else:
            trained.save(output)

    workers.by_leader(learn)
    log.info("saved %s", output)


def _workdir(output: Path) -> Path:
    return Path(f"{output.resolve()}.training")


def _read_sets(
    manifests: tuple[Path, ...], dev: Path | None, language: str | None, fewest: int = 0
) -> tuple[list[Utterance], list[Utterance]]:
    def read(*paths: Path) -> list[Utterance]:
        return with_unique_ids([line.in_language(language) for path in paths for line in read_labelled(path)])

    if dev:
        return read(*manifests), read(dev)
    if len(lines := read(*manifests)) < fewest:
        log.info("no --dev, and too few lines to hold any out: there will be no dev score")
        return lines, []
    kept, held = hold_out(lines, _DEV_SHARE)
    log.info("no --dev: %d of the %d lines are held out for it", len(held), len(kept) + len(held))
    return kept, held
