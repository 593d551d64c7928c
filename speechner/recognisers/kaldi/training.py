"""The whole training of the chain recogniser, from manifests to the recogniser that does best on dev."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.lm.sentences import to_sentence
from speechner.recognisers.kaldi.chain import Network, train_chain
from speechner.recognisers.kaldi.clips import extract
from speechner.recognisers.kaldi.evaluation import Evaluation
from speechner.recognisers.kaldi.gmm import align, transcribe
from speechner.recognisers.kaldi.graph import ngram_graph
from speechner.recognisers.kaldi.phones import Phones
from speechner.recognisers.kaldi.programs import search_path
from speechner.recognisers.kaldi.recogniser import NETWORK, KaldiRecogniser, search_files
from speechner.recognisers.kaldi.settings import KaldiSettings, SearchSettings
from speechner.recognisers.kaldi.smbr import train_smbr
from speechner.recognisers.kaldi.vocabulary import Vocabulary
from speechner.recognisers.kaldi.word_list import commonest_words, pronouncer
from speechner.recognisers.kaldi.workspace import Workspace

log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """A network, with the weights that suit it on dev, and its WER there."""

    network: Network
    search: SearchSettings
    wer: float


@dataclass(frozen=True)
class Trained:
    """`candidates` has the network of lattice-free MMI, then that of the best epoch of sMBR."""

    candidates: Mapping[str, Candidate]
    dev: Evaluation
    lms: Sequence[str]

    @property
    def kept(self) -> Candidate:
        """sMBR is kept unless it does harm on dev."""
        return min(reversed(list(self.candidates.values())), key=lambda candidate: candidate.wer)

    def recogniser(self) -> KaldiRecogniser:
        network, graph = self.kept.network, self.dev.graph
        files = {NETWORK: network.folder / network.model} | search_files(graph / "", len(self.lms))
        return KaldiRecogniser(files, len(self.lms), self.kept.search, self.dev.language, graph.jobs)

    def passes(self, test: Sequence[Utterance]) -> list[dict[str, Any]]:
        """The WER of each criterion after each pass, with the weights that were tuned for its last pass."""
        graph = self.dev.graph
        clips = extract(Workspace(graph.root, jobs=graph.jobs), "test", test)
        on_test = replace(self.dev, clips=clips, references=[line.transcript for line in test])
        return [
            {
                "criterion": criterion,
                "last_pass": name,
                "dev_wer": self.dev.wer(candidate.network, rank, candidate.search),
                "test_wer": on_test.wer(candidate.network, rank, candidate.search),
                "kept": "yes" if candidate is self.kept and rank == len(self.lms) - 1 else "",
            }
            for criterion, candidate in self.candidates.items()
            for rank, name in enumerate(self.lms)
        ]


def train_kaldi(
    train: Sequence[Utterance],
    dev: Sequence[Utterance],
    lms: Mapping[str, Path],
    settings: KaldiSettings,
    folder: Path,
    *,
    language: str,
    corpus: Path | None = None,
    tune: bool = True,
    use_gpu: bool = False,
    jobs: int = 1,
) -> Trained:
    """Train in `folder`, where each step that is still current is kept.

    Args:
        lms: ARPA files by name. The first makes the graph, and the others rescore in turn.
        corpus: Where to look for a lexicon, if the settings name none.
        tune: Whether to choose the weights of the search on `dev`.
        use_gpu: Whether the network learns on a GPU, if Kaldi was built for one and finds one.

    Raises:
        SpeechnerError: Kaldi is missing, a program fails, or the data cannot be used.
    """
    search_path()
    root, gpu = Workspace(folder, jobs=jobs), "optional" if use_gpu else "no"
    sentences = [to_sentence(line.transcript, "words", language) for line in train]
    counts = Counter(word for words in sentences for word in words)
    pronounce = pronouncer(root, counts, settings.lexicon, corpus, language)
    # Alignment needs every word that was said, and must not change with the language models' text.
    if not (lexicon := pronounce(sorted(counts))):
        raise SpeechnerError("the lexicon has no word of the training transcripts")
    phones = Phones.of(lexicon)
    log.info("chain recogniser: computing features")
    clips, dev_clips = extract(root, "train", train, settings.speeds), extract(root, "dev", dev)
    data = transcribe(clips, sentences, Vocabulary(lexicon, phones))
    log.info("chain recogniser: aligning %.1f hours", clips.frames(clips.plain_shards) / 360_000)
    aligned = align(data, settings.gmm)
    log.info("chain recogniser: training by lattice-free MMI")
    network = train_chain(aligned, settings, gpu)
    log.info("chain recogniser: training by sMBR" if settings.smbr.epochs else "chain recogniser: no sMBR")
    epochs = train_smbr(network, data, sentences, settings, gpu)
    words = commonest_words(counts, next(iter(lms.values())), settings.max_words)
    log.info("chain recogniser: building the graph of %d words, and decoding dev", len(words))
    graph = ngram_graph(network, Vocabulary(pronounce(words), phones), list(lms.values()))
    evaluation = Evaluation(dev_clips, [line.transcript for line in dev], graph, language)

    def scored(item: Network) -> Candidate:
        search = evaluation.tuned(item, len(lms) - 1, settings.search) if tune else settings.search
        return Candidate(item, search, evaluation.wer(item, len(lms) - 1, search))

    candidates = {"lattice-free MMI": scored(network)}
    if epochs:
        candidates["sMBR"] = min(map(scored, epochs), key=lambda candidate: candidate.wer)
    for criterion, candidate in candidates.items():
        log.info("chain recogniser: WER %.1f on dev after %s", candidate.wer, criterion)
    return Trained(candidates, evaluation, list(lms))
