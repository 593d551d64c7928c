"""`speechner lm`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import click

from speechner.annotation.targets import Level
from speechner.errors import SpeechnerError, UsageError, require
from speechner.lm.arpa import ngram_counts
from speechner.lm.estimation import MAX_ORDER, MIN_ORDER, Estimator, estimate
from speechner.lm.interpolation import interpolate
from speechner.lm.model import NgramModel
from speechner.lm.presets import load_preset, preset_names
from speechner.lm.sentences import read_sentences

_DEFAULT_PRESET = "4gram"
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=_FILE)
@click.option("--output", required=True, type=_FILE, help="The ARPA file to write.")
@click.option("--order", type=int, help=f"The longest n-grams, from {MIN_ORDER} to {MAX_ORDER}.")
@click.option(
    "--preset", type=click.Choice(preset_names()), show_default=_DEFAULT_PRESET, help="Instead of --order."
)
@click.option(
    "--level",
    type=click.Choice(get_args(Level)),
    default="full",
    help="The tags to keep: none, those of types, or all. It must be the acoustic model's.",
)
@click.option("--language", show_default="the manifest's, else fr", help="How numbers are spelled out.")
@click.option("--dev", type=_FILE, help="A manifest or text file to report perplexity and OOV rate on.")
@click.option(
    "--interpolate", "mixing", is_flag=True, help="Mix a model per INPUT, with weights fitted on --dev."
)
@click.option(
    "--estimator",
    type=click.Choice(get_args(Estimator)),
    show_default="lmplz if it is on the PATH",
    help="Both give the same model.",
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
) -> None:
    """Estimate an n-gram language model, with tags as words.

    Each INPUT is a manifest (.jsonl, .json), or text with one sentence a line and optional inline tags.
    """
    if order is not None and preset:
        raise UsageError("give --order or --preset, not both")
    if any(path and path.resolve() == output.resolve() for path in (*inputs, dev)):
        raise UsageError(f"{output} is also an input; choose another --output")
    if mixing and not dev:
        raise UsageError("--interpolate fits its weights on --dev: give it")
    if output.suffix == ".gz":
        raise UsageError("the model is written uncompressed: name it FILE.arpa, then gzip it")
    settings = load_preset(preset or _DEFAULT_PRESET)
    dev_sentences = _read_dev(dev, level, language) if dev else None
    totals: Counter[str] = Counter()

    def sentences(*paths: Path) -> Iterator[list[str]]:
        for path in paths:
            for sentence in read_sentences(path, level, language):
                tags = sum(word.startswith("<") for word in sentence)
                totals.update(sentences=1, words=len(sentence) - tags, tags=tags)
                yield sentence

    order = settings.order if order is None else order
    if mixing and dev_sentences:
        weights = interpolate({str(path): sentences(path) for path in inputs}, dev_sentences, order, output)
        for name, weight in weights.items():
            click.echo(f"weight of {name}: {weight:.3f}")
    else:
        estimate(sentences(*inputs), order, output, estimator=estimator or settings.estimator)
    counts = {f"{length}-grams": count for length, count in enumerate(ngram_counts(output), 1)}
    for name, count in {**totals, **counts}.items():
        click.echo(f"{name}: {count}")
    if dev_sentences:
        model = NgramModel(output)
        click.echo(f"dev perplexity: {model.perplexity(dev_sentences):.2f}")
        click.echo(f"dev OOV rate: {model.oov_rate(dev_sentences):.2f} %")


def _read_dev(path: Path, level: Level, language: str | None) -> list[list[str]]:
    """Called first, so that a fault does not wait for the end of a long estimation."""
    require("kenlm", "lm")
    sentences = list(read_sentences(path, level, language))
    if not sentences:
        raise SpeechnerError(f"{path} holds no text")
    return sentences
