"""`speechner lm`."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import get_args

import click

from speechner.annotation.targets import Level
from speechner.cli.output import protect
from speechner.cores import default_jobs
from speechner.errors import SpeechnerError, UsageError, require
from speechner.export.formats import format_for
from speechner.lm.arpa import ngram_counts
from speechner.lm.estimation import MAX_ORDER, MIN_ORDER, Estimator, estimate
from speechner.lm.interpolation import interpolate
from speechner.lm.large_texts import check_memory, default_min_count, min_counts_to_mix, words_in
from speechner.lm.model import NgramModel
from speechner.lm.presets import load_preset, preset_names
from speechner.lm.sentences import read_sentences
from speechner.storage.atomic import is_stream
from speechner.storage.outputs import check_target, output_file

log = logging.getLogger(__name__)

_DEFAULT_PRESET = "4gram"
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=_FILE)
@click.option(
    "--output",
    required=True,
    type=_FILE,
    help="The ARPA file to write. A name that ends in .gz is compressed.",
)
@click.option(
    "--order", type=int, help=f"The length of the longest n-grams, from {MIN_ORDER} to {MAX_ORDER}."
)
@click.option(
    "--preset",
    type=click.Choice(preset_names()),
    show_default=_DEFAULT_PRESET,
    help="Ready-made settings, to use instead of --order.",
)
@click.option(
    "--level",
    type=click.Choice(get_args(Level)),
    default="full",
    help="Which tags to keep: none, only those of entity types, or their components too. "
    "Use the level that the acoustic model was trained with.",
)
@click.option(
    "--language",
    metavar="CODE",
    show_default="the manifest's, else fr",
    help="The language in which numbers are spelled out.",
)
@click.option(
    "--dev",
    type=_FILE,
    help="A manifest or text file on which to report the perplexity and the rate of unknown words.",
)
@click.option(
    "--interpolate",
    "mixing",
    is_flag=True,
    help="Estimate one model for each INPUT, and mix them with the weights that fit --dev best.",
)
@click.option(
    "--estimator",
    type=click.Choice(get_args(Estimator)),
    show_default="lmplz if it is on the PATH",
    help="The program that estimates the model. KenLM's lmplz and the Python one give the same result.",
)
@click.option(
    "--min-count",
    type=click.IntRange(min=1),
    metavar="N",
    show_default="1, or 2 from about 10 million words, or 3 from 100 million",
    help="Prune the n-grams of two words or more that occur fewer than N times.",
)
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    show_default="the cores, up to 8",
    help="How many processes put the text in spoken form.",
)
def lm(
    inputs: tuple[Path, ...],
    output: Path,
    order: int | None,
    preset: str | None,
    level: Level,
    language: str | None,
    dev: Path | None,
    mixing: bool,
    estimator: Estimator | None,
    min_count: int | None = None,
    jobs: int | None = None,
) -> None:
    """Estimate an n-gram language model, in which entity tags count as words.

    Each INPUT is a manifest (.jsonl, .json), or text with one sentence a line and optional inline tags.
    """
    if order is not None and preset:
        raise UsageError("give --order or --preset, not both")
    if mixing and not dev:
        raise UsageError("--interpolate fits its weights on --dev: give it")
    _check_output(output, [*inputs, dev])
    settings = load_preset(preset or _DEFAULT_PRESET)
    estimator, words = estimator or settings.estimator, words_in(inputs)
    check_memory(words, estimator)
    dev_sentences = _read_dev(dev, level, language) if dev else None
    totals: Counter[str] = Counter()

    def sentences(*paths: Path) -> Iterator[list[str]]:
        for path in paths:
            for sentence in read_sentences(path, level, language, jobs or default_jobs()):
                tags = "".join(sentence).count("<")
                totals["sentences"] += 1
                totals["words"] += len(sentence) - tags
                totals["tags"] += tags
                yield sentence

    order = settings.order if order is None else order
    report: dict[str, object] = {}
    with output_file(output) as arpa:
        if mixing and dev_sentences:
            texts, min_counts = (
                {str(path): sentences(path) for path in inputs},
                min_counts_to_mix(inputs, min_count),
            )
            _announce_pruning(min_counts)
            weights = interpolate(
                texts, dev_sentences, order, arpa, min_counts=min_counts, estimator=estimator
            )
            report |= {f"weight of {name}": f"{weight:.3f}" for name, weight in weights.items()}
        else:
            min_count = min_count or default_min_count(words)
            _announce_pruning({"the text": min_count})
            estimate(sentences(*inputs), order, arpa, estimator=estimator, min_count=min_count)
        report |= totals
        report |= {f"{length}-grams": count for length, count in enumerate(ngram_counts(arpa), 1)}
        if dev_sentences:
            model = NgramModel(arpa)
            report["dev perplexity"] = f"{model.perplexity(dev_sentences):.2f}"
            report["dev OOV rate"] = f"{model.oov_rate(dev_sentences):.2f} %"
    for name, value in report.items():
        # The model itself may be going to standard output.
        click.echo(f"{name}: {value}", err=is_stream(output))


def _announce_pruning(min_counts: Mapping[str, int]) -> None:
    for name, count in min_counts.items():
        if count > 1:
            log.info("pruning the n-grams that occur fewer than %d times in %s (--min-count)", count, name)


def _check_output(output: Path, inputs: Sequence[Path | None]) -> None:
    protect(inputs)
    check_target(output)
    if name := format_for(output, ""):
        raise UsageError(
            f"{output} is named like a {name} file, and the model is an ARPA file: name it FILE.arpa"
        )


def _read_dev(path: Path, level: Level, language: str | None) -> list[list[str]]:
    """Called first, so that a fault does not wait for the end of a long estimation."""
    require("kenlm", "lm")
    sentences = list(read_sentences(path, level, language))
    if not sentences:
        raise SpeechnerError(f"{path} holds no text")
    return sentences
