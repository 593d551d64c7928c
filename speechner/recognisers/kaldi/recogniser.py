"""A trained chain recogniser, and its model folder."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from speechner.annotation.transcript import Transcript, Word
from speechner.audio.cutting import Chunk
from speechner.errors import SpeechnerError
from speechner.recognisers.chunked import hear_in_batches, timed_in_file, whole_or_cut
from speechner.recognisers.kaldi import search
from speechner.recognisers.kaldi.clips import key_of
from speechner.recognisers.kaldi.features import FROM_WAVES, MIN_SAMPLES, wave_entry
from speechner.recognisers.kaldi.graph import GRAPH, WORD_BOUNDARIES, WORDS, lm_name
from speechner.recognisers.kaldi.programs import KaldiError, run_pipeline
from speechner.recognisers.kaldi.settings import SearchSettings
from speechner.recognisers.recognition import ModelError, Recogniser, Recognition, Request
from speechner.recognisers.sources import KALDI
from speechner.storage.model_folder import reading_model, writing_model

NETWORK = "final.mdl"
# The version of what the folder does not spell out: the features, and the network's frame rate.
_VERSION = 1
_CHUNK_SECONDS = 20.0
# The programs read the graph again for each batch.
_CHUNKS_AT_ONCE = 256


def search_files(folder: Path, lms: int) -> dict[str, Path]:
    return {name: folder / name for name in (GRAPH, WORDS, WORD_BOUNDARIES, *map(lm_name, range(lms)))}


@dataclass(frozen=True)
class KaldiRecogniser(Recogniser):
    """`files` says where each file of its model folder is. All but the first of its `lms` rescore."""

    files: Mapping[str, Path]
    lms: int
    settings: SearchSettings
    language: str | None = None
    jobs: int = 1

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        cut = partial(whole_or_cut, max_seconds=_CHUNK_SECONDS)
        with TemporaryDirectory(prefix="speechner-kaldi-") as name:
            # Kaldi reads some paths as commands, so it is given only these links.
            for file, path in self.files.items():
                Path(name, file).symlink_to(path.absolute())
            for hearing in hear_in_batches(requests, cut, partial(self._hear, Path(name)), _CHUNKS_AT_ONCE):
                reader, language = hearing.reader, hearing.request.language or self.language
                words = timed_in_file(list(chain.from_iterable(hearing.parts)), reader)
                transcript = Transcript(words, language=language)
                yield hearing.error or Recognition(transcript, reader.duration, reader.partial, (), KALDI)

    def _hear(self, scratch: Path, chunks: list[Chunk]) -> list[tuple[Word, ...]]:
        audible = {
            key_of(rank): chunk for rank, chunk in enumerate(chunks) if len(chunk.samples) >= MIN_SAMPLES
        }
        found = self._words(scratch, audible) if audible else {}
        return [
            Transcript(tuple(found.get(key_of(rank), ()))).shifted(chunk.start).words
            for rank, chunk in enumerate(chunks)
        ]

    def _words(self, scratch: Path, chunks: Mapping[str, Chunk]) -> dict[str, list[Word]]:
        commands = [
            FROM_WAVES,
            search.first_pass(NETWORK, GRAPH, "ark:-", self.settings, self.jobs),
            *(search.rescoring(".", rank, "ark:-") for rank in range(1, self.lms)),
            search.word_alignment(".", NETWORK, "ark:-"),
            f"{search.best_words('ark:-', self.settings)} ctm",
        ]
        waves = (wave_entry(key, chunk.samples) for key, chunk in chunks.items())
        try:
            run_pipeline(" ark:- | ".join(commands), scratch, scratch / "decode", waves)
            names = search.words_by_number(self.files[WORDS].read_text("utf-8").splitlines())
            return search.words_by_key((scratch / "ctm").read_text().splitlines(), names)
        except KaldiError as error:
            raise ModelError(str(error)) from error
        except (KeyError, ValueError) as error:
            raise ModelError(f"{self.files[WORDS]} is damaged: it does not list the graph's words") from error

    def save(self, folder: Path) -> None:
        described = {"language": self.language, "lms": self.lms, "search": self.settings.model_dump()}
        with writing_model(folder, KALDI, kaldi_version=_VERSION, **described) as staging:
            for name, path in self.files.items():
                shutil.copyfile(path, staging / name)

    @classmethod
    def load(cls, folder: Path, jobs: int = 1) -> KaldiRecogniser:
        """Raises `SpeechnerError` if the folder is damaged. Kaldi is needed only to recognise."""
        with reading_model(folder) as description:
            if description["kaldi_version"] > _VERSION:
                raise SpeechnerError(f"{folder} was made by a newer speechner: upgrade to use it")
            lms = min(max(1, description["lms"]), len(description["files"]))
            files = {NETWORK: folder / NETWORK} | search_files(folder, lms)
            for path in files.values():
                path.stat()
            return cls(files, lms, SearchSettings(**description["search"]), description["language"], jobs)


def open_kaldi(source: str, jobs: int = 1) -> KaldiRecogniser:
    return KaldiRecogniser.load(Path(source), jobs)
