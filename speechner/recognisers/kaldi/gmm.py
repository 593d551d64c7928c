"""The Gaussian models that align transcripts: monophones from a flat start, then triphones."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speechner.errors import SpeechnerError
from speechner.progress import progress_bar
from speechner.recognisers.kaldi.clips import Clips, key_of
from speechner.recognisers.kaldi.features import MEL_BANDS
from speechner.recognisers.kaldi.phones import NON_SPEECH
from speechner.recognisers.kaldi.settings import GmmSettings
from speechner.recognisers.kaldi.trees import TRIPHONES, grow_tree
from speechner.recognisers.kaldi.vocabulary import Vocabulary
from speechner.recognisers.kaldi.workspace import Workspace, as_feed
from speechner.storage.digests import digest_of

log = logging.getLogger(__name__)

_CEPSTRA = 13
# More speech would make the alignments no better.
_MONOPHONE_SHARDS, TRIPHONE_SHARDS = 4, 60
_GAUSSIANS_PER_PHONE = 18
_SCALES = "--transition-scale=1 --self-loop-scale=0.1"


@dataclass(frozen=True)
class Transcribed:
    """The training clips, with a folder that holds their numbered words, their lexicon and their cepstra."""

    clips: Clips
    vocabulary: Vocabulary
    folder: Workspace

    @property
    def cepstra(self) -> str:
        return f"ark,s,cs:{self.folder}/SHARD.cepstra"

    def graphs(self, tree: str, model: str, options: str = "") -> str:
        """The command that makes a graph of each transcript. Add where to write them."""
        return (
            f"compile-train-graphs {options} {tree} {model} {self.folder}/L.fst ark:{self.folder}/SHARD.words"
        )


@dataclass(frozen=True)
class Aligned:
    """`folder` holds the `SHARD.lattices` of the ways to align each clip with `model`."""

    data: Transcribed
    folder: Workspace
    model: str

    @property
    def lattices(self) -> str:
        return f"ark:{self.folder}/SHARD.lattices"


def transcribe(clips: Clips, sentences: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Transcribed:
    numbered = list(map(vocabulary.numbered, sentences))
    folder = clips.folder.then("transcripts", digest_of(numbered), digest_of(vocabulary.transducer()))
    folder.run(
        "lexicon",
        f"fstcompile | fstarcsort --sort_type=olabel - {folder}/L.fst",
        as_feed(vocabulary.transducer()),
    )
    for shard in clips.shards:
        usable = {line.split()[0] for line in clips.folder.lines(f"{shard}.frames")}
        rows = ([key_of(rank), *map(str, numbered[rank])] for rank in clips.ranks(shard))
        folder.write(f"{shard}.words", (" ".join(row) for row in rows if row[0] in usable))
    # Diagonal Gaussians need features that are not correlated, which a cosine transform gives.
    cosines = np.cos(np.pi / MEL_BANDS * np.outer(np.arange(_CEPSTRA), np.arange(MEL_BANDS) + 0.5))
    folder.write("cosines", ["[", *(" ".join(map("{:.6f}".format, row)) for row in cosines), "]"])
    folder.run_on_shards(
        "cepstra",
        clips.shards,
        f"transform-feats {folder}/cosines {clips.features} ark:- | add-deltas ark:- ark:- | "
        f"copy-feats --compress=true ark:- ark:{folder}/SHARD.cepstra",
    )
    return Transcribed(clips, vocabulary, folder)


def align(data: Transcribed, settings: GmmSettings) -> Aligned:
    """Train both models, and align every clip. Raises `SpeechnerError` if half of them cannot be aligned."""
    monophones = _monophones(data, settings.iterations)
    folder = _triphones(data, monophones, settings)
    model = f"{folder}/{settings.iterations}.mdl"
    folder.run_on_shards(
        "lattices",
        data.clips.shards,
        f"{data.graphs(f'{folder}/tree', model, _SCALES)} ark:- | gmm-latgen-faster --acoustic-scale=0.1 "
        f"--beam=20 --lattice-beam=20 --word-determinize=false {model} ark:- {data.cepstra} "
        f"ark:{folder}/SHARD.lattices ark,t:{folder}/SHARD.aligned",
    )
    count = data.clips.count
    if lost := count - sum(len(folder.lines(f"{shard}.aligned")) for shard in data.clips.plain_shards):
        summary = f"{lost} of {count} training clips cannot be aligned with their words"
        if 2 * lost >= count:
            raise SpeechnerError(f"{summary}: check the transcripts, their times and the lexicon")
        log.warning("%s, and are left out", summary)
    return Aligned(data, folder, model)


def _monophones(data: Transcribed, iterations: int) -> Workspace:
    folder, phones = data.folder.then("monophones", iterations), data.vocabulary.phones
    shards = data.clips.plain_shards[:_MONOPHONE_SHARDS]
    folder.write("topology", phones.gmm_topology())
    folder.write("sets", phones.sets())
    folder.run(
        "first-model",
        f"gmm-init-mono --shared-phones={folder}/sets "
        f"--train-feats={data.cepstra.replace('SHARD', shards[0])} "
        f"{folder}/topology {3 * _CEPSTRA} {folder}/0.mdl {folder}/tree",
    )
    _compile_graphs(data, folder, shards)
    folder.run_on_shards(
        "flat-start",
        shards,
        f"align-equal-compiled ark:{folder}/SHARD.graphs {data.cepstra} ark:{folder}/SHARD.ali",
    )
    # From a flat start the boundaries are all wrong, so each early iteration moves them.
    realigning = [number for number in range(1, iterations) if 2 * number <= iterations or number % 2]
    _reestimate(data, folder, shards, iterations, realigning, _GAUSSIANS_PER_PHONE * len(phones.sets()))
    return folder


def _triphones(data: Transcribed, monophones: Workspace, settings: GmmSettings) -> Workspace:
    folder, phones = monophones.then("triphones", settings.model_dump()), data.vocabulary.phones
    shards, earlier = data.clips.plain_shards[:TRIPHONE_SHARDS], f"{monophones}/{settings.iterations}.mdl"
    alignments = f"ark:{folder}/SHARD.monophone-ali"
    folder.write("topology", phones.gmm_topology())
    folder.run_on_shards(
        "align-monophones",
        shards,
        f"{data.graphs(f'{monophones}/tree', earlier)} ark:- | "
        f"{_aligner(data, earlier, 'ark:-')} {alignments}",
    )
    folder.run_on_shards(
        "tree-stats",
        shards,
        f"acc-tree-stats {TRIPHONES} --ci-phones={NON_SPEECH} {earlier} {data.cepstra} {alignments} "
        f"{folder}/SHARD.tree-stats",
    )
    grow_tree(folder, shards, phones, TRIPHONES, settings.leaves)
    folder.run_on_shards(
        "convert",
        shards,
        f"convert-ali {earlier} {folder}/0.mdl {folder}/tree {alignments} ark:{folder}/SHARD.ali",
    )
    _compile_graphs(data, folder, shards)
    realigning = range(3, settings.iterations, 4)
    _reestimate(data, folder, shards, settings.iterations, realigning, settings.gaussians)
    return folder


def _compile_graphs(data: Transcribed, folder: Workspace, shards: Sequence[str]) -> None:
    command = f"{data.graphs(f'{folder}/tree', f'{folder}/0.mdl')} ark:{folder}/SHARD.graphs"
    folder.run_on_shards("graphs", shards, command)


def _aligner(data: Transcribed, model: str, graphs: str) -> str:
    options = f"{_SCALES} --acoustic-scale=0.1 --beam=10 --retry-beam=40"
    return f"gmm-align-compiled {options} {model} {graphs} {data.cepstra}"


def _reestimate(
    data: Transcribed,
    folder: Workspace,
    shards: Sequence[str],
    iterations: int,
    realigning: Sequence[int],
    gaussians: int,
) -> None:
    """From `0.mdl` and the shards' alignments to `ITERATIONS.mdl`. The last third adds no Gaussian."""
    alignments = f"ark:{folder}/SHARD.ali"
    with progress_bar(folder.name.partition("-")[0], iterations) as advance:
        for number in range(iterations):
            model = f"{folder}/{number}.mdl"
            if number in realigning:
                aligner = _aligner(data, model, f"ark:{folder}/SHARD.graphs")
                folder.run_on_shards(f"align-{number}", shards, f"{aligner} {alignments}")
            folder.run_on_shards(
                f"count-{number}",
                shards,
                f"gmm-acc-stats-ali {model} {data.cepstra} {alignments} {folder}/SHARD.counts",
            )
            size = round(gaussians * min(1, 1.5 * (number + 1) / iterations) ** 2)
            folder.run(
                f"update-{number}",
                f"gmm-sum-accs - {folder.each('SHARD.counts', shards)} | "
                f"gmm-est --mix-up={size} --power=0.25 {model} - {folder}/{number + 1}.mdl",
            )
            folder.remove(f"{number}.mdl")
            advance(1)
    folder.remove("*.graphs")
    folder.remove("*.counts")
