"""Stage 0: from the folders of shows to manifests, with no dev or test show among the training lines."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from speechner.corpora.broadcast.layout import ShowFiles, find_shows, show_key
from speechner.corpora.broadcast.leaks import HeldOutText
from speechner.corpora.broadcast.official_split import OFFICIAL_SPLITS, split_shows
from speechner.corpora.broadcast.shows import Show, ShowReader
from speechner.corpora.manifest import Utterance, write_manifest
from speechner.errors import SpeechnerError
from speechner.experiments.etape.settings import EtapeSettings
from speechner.experiments.etape.statistics import Statistics
from speechner.experiments.experiment import EXTRA_MANIFEST, MAIN_CORPUS, STATISTICS, Experiment, as_extra
from speechner.experiments.tables import markdown_table
from speechner.storage.atomic import write_json

log = logging.getLogger(__name__)

_EXTRA_FOLDER = re.compile(r"quaero|ester[-_ ]?[12]?|repere|vera|epac", re.IGNORECASE)


def extra_folders(corpus: Path, settings: EtapeSettings) -> dict[str, Path]:
    for name, folder in settings.extra.items():
        if not folder.is_dir():
            raise SpeechnerError(f"extra.{name}: the folder {folder} does not exist")
    given = {folder.resolve() for folder in settings.extra.values()}
    found = (path for path in sorted(corpus.glob("*/")) if _EXTRA_FOLDER.fullmatch(path.name))
    return {path.name: path for path in found if path.resolve() not in given} | settings.extra


def prepare_shows(experiment: Experiment, settings: EtapeSettings, corpus: Path) -> None:
    extras = extra_folders(corpus, settings)
    skipped = set(map(show_key, settings.skip))

    def shows_in(folder: Path) -> dict[str, ShowFiles]:
        shows = find_shows(folder, settings.encoding, {experiment.workdir, *extras.values()} - {folder})
        return {key: files for key, files in shows.items() if key not in skipped}

    main, statistics = shows_in(corpus), Statistics()
    reader = ShowReader(settings.encoding, settings.min_matched_share)
    splits = split_shows(main, corpus)
    held_out = {
        name: [
            line
            for show in _scored_shows(splits[name], name, reader)
            for line in statistics.count(name, show)
        ]
        for name in ("dev", "test")
    }
    held_out_text = HeldOutText(line.transcript for lines in held_out.values() for line in lines)

    def training_show(files: ShowFiles) -> Show | None:
        show = reader.read(files)
        if held_out_text.is_in_show(line.transcript for line in show.lines):
            log.warning("%s repeats a dev or test show, and is left out", show.name)
            return None
        return show

    own_shows = list(filter(None, map(training_show, splits["train"])))
    train = [line for show in own_shows if show.is_whole for line in statistics.count("train", show)]
    if not train:
        raise SpeechnerError(
            f"no training show of {corpus} has its audio, a .trs or STM file, and a .ne file"
        )
    experiment.write_splits(train, *held_out.values())

    def extra_lines() -> Iterator[Utterance]:
        for show in own_shows:
            if not show.is_whole:
                log.warning("%s lacks %s, and trains only what needs none", show.name, _missing_files(show))
                yield from as_extra(statistics.count("train, in part", show), MAIN_CORPUS, show.has_trees)
        others = {name: shows_in(folder) for name, folder in extras.items()}
        for name, files in _other_shows(others, main, splits["train"]):
            if other := training_show(files):
                lines = [line for line in other.lines if not held_out_text.holds(line.transcript)]
                yield from as_extra(
                    statistics.count(name, replace(other, lines=lines)), name, other.has_trees
                )

    write_manifest(experiment.workdir / EXTRA_MANIFEST, extra_lines(), detailed=False)
    tables = statistics.tables(train, held_out, beside_paper=bool(main.keys() & OFFICIAL_SPLITS.keys()))
    for rows in tables.values():
        log.info("%s\n", markdown_table(rows))
    write_json(experiment.workdir / STATISTICS, tables)


def _missing_files(show: Show) -> str:
    return "a .ne file" if show.has_audio else "its audio or its timed transcript"


def _scored_shows(files: Sequence[ShowFiles], split: str, reader: ShowReader) -> Iterator[Show]:
    for show in map(reader.read, files):
        if not show.is_whole:
            raise SpeechnerError(
                f"the {split} show {show.name} lacks {_missing_files(show)}: "
                "add it, or name the show in the setting `skip`"
            )
        yield show


def _other_shows(
    corpora: Mapping[str, Mapping[str, ShowFiles]], main: Mapping[str, ShowFiles], train: Sequence[ShowFiles]
) -> list[tuple[str, ShowFiles]]:
    """Each show, once. Corpora that share a show pool its files: Quaero's trees with ESTER's audio."""
    pooled: dict[str, tuple[str, ShowFiles]] = {}
    training = {show_key(files.name) for files in train}
    for name, shows in corpora.items():
        if not shows:
            raise SpeechnerError(f"the extra corpus {name} holds no .trs, .stm or .ne file")
        for key, files in shows.items():
            if key not in training and (key in main or key in OFFICIAL_SPLITS):
                log.warning("%s of %s is a dev or test show, and is left out", files.name, name)
            elif key in pooled:
                owner, earlier = pooled[key]
                pooled[key] = name if files.ne and not earlier.ne else owner, earlier.completed_by(files)
            elif key not in main:
                pooled[key] = name, files
    return list(pooled.values())
