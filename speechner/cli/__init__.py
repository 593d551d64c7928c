"""The `speechner` command. Each sub-command is imported only when called, so that start-up stays quick."""

import importlib
import logging
import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from speechner import __version__, workers
from speechner.errors import SpeechnerError, UsageError
from speechner.storage.inputs import note_input, tracking_inputs

COMMANDS = {
    "decode": "Find the entities in audio, video, folders or manifests.",
    "tag": "Find the entities in text, a manifest, a CTM or Whisper JSON.",
    "redact": "Mask names or other entities in a recording.",
    "index": "Put recordings or results in an archive that can be searched.",
    "search": "Find names and words in an archive, or list who is mentioned most.",
    "serve": "Search, listen to, correct and mask an archive in your browser.",
    "convert": "Turn corpora, results and corrected files into other formats.",
    "download": "Fetch and convert the pretrained models ahead of time.",
    "score": "Score predictions against a reference.",
    "compare": "Score several systems, and test whether they really differ.",
    "train": "Train an acoustic model or a tagger on your manifests.",
    "lm": "Estimate an n-gram language model.",
    "recipe": "Run a whole experiment.",
    "check-gpu": "Check that a GPU trains rightly, and measure its speed.",
}
# PyTorch, CTranslate2 and ONNX Runtime raise RuntimeError where Python raises MemoryError.
_OUT_OF_MEMORY = re.compile(r"out of memory|bad_alloc|(can't|cannot|failed to) allocate", re.IGNORECASE)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        return getattr(importlib.import_module(f"{__name__}.{name}"), name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with tracking_inputs():
                # The shell may have opened a file there.
                note_input(Path("/dev/stdin"))
                return super().invoke(ctx)
        except SpeechnerError as error:
            message, status = str(error), 2 if isinstance(error, UsageError) else 1
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
            message, status = f"{place}{error.strerror or error}", 1
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
                raise
            message, status = "out of memory; give less input at once, or use a machine with more memory", 1
        # Printed after the handlers, when the frames that held the memory are gone.
        click.echo(f"error: {message}", err=True)
        raise click.exceptions.Exit(status)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        # Looked up at each call, since a progress bar swaps the stream while it is drawn.
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
@click.option("-q", "--quiet", is_flag=True, help="Log only warnings and errors.")
def main(quiet: bool) -> None:
    """Find named entities in speech, as trees with times."""
    logger = logging.getLogger("speechner")
    logger.handlers = [_ToStandardError()]
    logger.setLevel(logging.ERROR if workers.rank() else logging.WARNING if quiet else logging.INFO)
