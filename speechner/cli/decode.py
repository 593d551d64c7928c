"""`speechner decode`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import click

from speechner import workers
from speechner.cli.options import PATH, asr_option, device_option, jobs_option, model_option
from speechner.cli.output import check_output, emit, output_options
from speechner.cores import default_jobs
from speechner.corpora.audio_inputs import gather_audio
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.settings import user_layer
from speechner.storage.text import numbered_lines, read_text
from speechner.systems.folders import load


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@model_option
@asr_option
@click.option("--language", metavar="CODE", show_default="the manifest's, else detected from the speech")
@click.option("--channel", type=click.IntRange(min=1), show_default="all, mixed", help="Counted from 1.")
@click.option(
    "--hint",
    "hints",
    multiple=True,
    metavar="NAME",
    help="A name that may be said, as it should be spelled. Repeatable.",
)
@click.option("--names", "--hints", "hints_file", type=PATH, metavar="FILE", help="Such names, one a line.")
@click.option("--lm", type=PATH, metavar="FILE", help="Another n-gram model for a CTC model's beam search.")
@click.option(
    "--search", type=click.Choice(["tree", "pyctcdecode"]), show_default="the model's", help="That search."
)
@click.option(
    "--beam", "changes", multiple=True, metavar="KEY=VALUE", help="One of its settings, such as width=8."
)
@click.option("--nbest", type=int, default=1, metavar="N", help="Add its N best hypotheses to JSON results.")
@output_options
@device_option
@jobs_option
def decode(
    inputs: tuple[Path, ...],
    model: Path | None,
    asr: str | None,
    language: str | None,
    channel: int | None,
    hints: tuple[str, ...],
    hints_file: Path | None,
    lm: Path | None,
    search: str | None,
    changes: tuple[str, ...],
    nbest: int,
    format_name: str | None,
    output: Path | None,
    device: str,
    jobs: int | None,
) -> None:
    """Find the entities in audio or video files, folders of them, or manifests.

    A file that cannot be read is reported, the others are decoded, and the exit status is 1.
    """
    lines, errors = gather_audio(inputs)
    check_output(output, chain(inputs, (line.audio for line in lines if line.audio)))
    if hints_file:
        hints += tuple(line for _, line in numbered_lines(read_text(hints_file)))
    if workers.count() > 1:
        from speechner.acoustic.device import choose_device

        device = str(choose_device(device))
    system = load(
        model,
        asr=asr,
        language=language,
        hints=hints,
        lm=lm,
        device=device,
        jobs=jobs or default_jobs(),
        beam=user_layer(None, changes) | ({"search": search} if search else {}),
        nbest=nbest,
    )
    outcomes = workers.in_shares(lines, lambda share: system.decode_all(share, channel))
    if not workers.rank():
        emit(chain(errors, _with_truncations(outcomes)), format_name, output)


def _with_truncations(outcomes: Iterable[Utterance | SpeechnerError]) -> Iterator[Utterance | SpeechnerError]:
    for outcome in outcomes:
        yield outcome
        if isinstance(outcome, Utterance) and outcome.partial:
            yield SpeechnerError(
                f"{outcome.audio}: truncated or damaged; "
                f"the {outcome.duration:.1f} s that could be read are decoded and marked partial"
            )
