"""Redacting recordings from start to end: each is planned, written and, if asked, heard again."""

import logging
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Entity
from speechner.audio.masking import masked_length, write_masked
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.redaction.checks import check_length, track_of
from speechner.redaction.destinations import Copy, Destinations
from speechner.redaction.key import pseudonyms_in
from speechner.redaction.personal import PERSONAL, described
from speechner.redaction.plan import Redaction, plan_redaction
from speechner.redaction.selection import is_wanted, select
from speechner.redaction.table import table_rows, write_table
from speechner.redaction.verification import masked_names, still_heard
from speechner.redaction.words import parts_of
from speechner.storage.outputs import write_output

log = logging.getLogger(__name__)


def labels_in(lines: Sequence[Utterance]) -> list[str]:
    return sorted({node.label for line in lines for node, _ in line.transcript.nodes()})


@dataclass(frozen=True)
class Redactor:
    """What to mask, and how. `margin` is in seconds.

    `decode` is called as `System.decode` is. `results`, if given, holds the lines of each recording, which
    is then not decoded. `show` is given the masked transcript of a single recording.
    """

    decode: Callable[..., Utterance]
    types: Collection[str]
    margin: float = 0.1
    tone: bool = False
    track: int | None = None
    keep: Collection[str] = ()
    also: Collection[str] = ()
    verify: bool = False
    results: Mapping[Path, Sequence[Utterance]] | None = None
    show: Callable[[str], None] = field(default=lambda text: None)

    def run(self, files: Destinations) -> bool:
        """Write every copy and the table. Gives whether all were written and passed any verification.

        In a folder, a recording that fails is logged and gets no copy. Alone, it raises `SpeechnerError`.
        """
        rows, written, passed = [], [], True
        for rank, copy in enumerate(files.copies, 1):
            where = f"{copy.audio}: " if files.folder else ""
            try:
                lines, plan = self._write(copy, files.key)
                written.append(copy)
                if not files.folder:
                    self.show(plan.text)
                _report(where, lines, plan)
                rows.append(table_rows(_table_name(copy, plan, rank), plan))
                passed &= not self.verify or self._passes(copy, lines, plan)
            except SpeechnerError as error:
                if not files.folder and not written:
                    raise
                log.error("%s%s", "" if str(copy.audio) in str(error) else where, error)
                passed = False
        failures = len(files.copies) - len(written)
        if files.table and written:
            write_table(files.table, rows, backup=bool(failures))
        for warning in files.strays(written):
            log.warning("%s", warning)
        if failures:
            log.error("%d of the %d recordings failed, and got no copy", failures, len(files.copies))
        if files.key and files.key.exists():
            log.info("the key to the pseudonyms is %s; keep it, and do not share it", files.key)
        return passed

    def _write(self, copy: Copy, key: Path | None) -> tuple[Sequence[Utterance], Redaction]:
        if self.results is not None and copy.audio not in self.results:
            raise SpeechnerError(f"{copy.audio}: --result holds no result that is clearly this recording's")
        lines = self.results[copy.audio] if self.results is not None else []
        track = track_of(lines, self.track)
        length = masked_length(copy.audio, track)
        if self.results is None:
            lines = [self.decode(copy.audio, track=track)]
        check_length(lines, copy.audio, length)
        # The key is saved first, so that no transcript ever holds a number that it lacks.
        with pseudonyms_in(key) if key else nullcontext() as pseudonyms:
            plan = plan_redaction(
                lines, self.types, self.margin, length, keep=self.keep, also=self.also, pseudonyms=pseudonyms
            )
        backup = not copy.replaces_a_copy
        write_masked(copy.audio, copy.output, plan.stretches, self.tone, track=track, backup=backup)
        write_output(copy.transcript, [plan.text], backup=copy.backs_up_transcript)
        return lines, plan

    def _passes(self, copy: Copy, lines: Sequence[Utterance], plan: Redaction) -> bool:
        language = next((line.language for line in lines if line.language), None)
        try:
            heard = self.decode(copy.output, language=language).transcript
        except SpeechnerError as error:
            raise SpeechnerError(f"{copy.output} is written, but could not be verified: {error}") from error
        if leaks := still_heard(plan, heard, self.keep):
            for leak in leaks:
                log.error("%s: %s", copy.output, leak)
            log.error("do not share %s; list what was heard in --also, or widen --margin", copy.output)
            return False
        if not heard.words and not all(all(line) for line in plan.masks):
            log.warning("%s: no word at all is heard in it, so verifying it shows little", copy.output)
        if is_wanted(PERSONAL, self.types):
            targets = select([heard], [PERSONAL], self.keep).targets
            found = [(heard, Entity(item.label, item.first, item.stop)) for item in targets]
            if found:
                log.warning("%s: other personal data may be heard in it: %s", copy.output, described(found))
        log.info("%s: verified, no masked name is heard in it", copy.output)
        return True


def _report(where: str, lines: Sequence[Utterance], plan: Redaction) -> None:
    for warning in plan.warnings:
        log.warning("%s%s", where, warning)
    if plan.placed:
        seconds = sum(end - start for start, end in plan.stretches)
        log.info(
            "%smasked %d entities and %d repeated words, in %.1f s",
            where,
            plan.entities,
            plan.repeats,
            seconds,
        )
    else:
        log.warning(
            "%snothing was masked; the labels found are: %s", where, ", ".join(labels_in(lines)) or "none"
        )


def _table_name(copy: Copy, plan: Redaction, rank: int) -> str:
    """The name of the copy, unless that would put a masked name in the table."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\d_./]", " ", copy.name.rpartition(".")[0])
    own = {part for token in from_text(spaced).tokens for part in parts_of(token)}
    if own.isdisjoint(part for name in masked_names(plan) for part in parts_of(name)):
        return copy.name
    log.warning("the name of %s holds a masked name, so rename it before you share it", copy.output)
    return f"recording {rank}"
