"""Training the network by lattice-free MMI."""

import logging
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from speechner.progress import progress_bar
from speechner.recognisers.kaldi.examples import (
    Iteration,
    chunking,
    iterations,
    iterations_per_epoch,
    listed_chunks,
)
from speechner.recognisers.kaldi.features import MEL_BANDS, SUBSAMPLING
from speechner.recognisers.kaldi.gmm import TRIPHONE_SHARDS, Aligned
from speechner.recognisers.kaldi.network import CROSS_ENTROPY_WEIGHT, configuration, context
from speechner.recognisers.kaldi.phones import NON_SPEECH
from speechner.recognisers.kaldi.settings import ChainSettings, NetworkSettings, Schedule
from speechner.recognisers.kaldi.trees import LEFT_BIPHONES, grow_tree
from speechner.recognisers.kaldi.workspace import Workspace, as_feed

log = logging.getLogger(__name__)

_OBJECTIVE = f"--leaky-hmm-coefficient=0.1 --xent-regularize={CROSS_ENTROPY_WEIGHT}"
_SUBSAMPLED = f"--frame-subsampling-factor={SUBSAMPLING}"
# How many input frames a phone may move from where the Gaussian model put it.
_TOLERANCE = 5
_FINAL_RATE_SHARE = 0.1
_COMBINED_MODELS, _COMBINING_CHUNKS = 4, 256


@dataclass(frozen=True)
class Network:
    """A trained network, ready to decode: the file `model` of `folder`. `states` holds its `tree`."""

    states: Workspace
    folder: Workspace
    model: str

    def __str__(self) -> str:
        return f"{self.folder}/{self.model}"


def train_chain(aligned: Aligned, settings: ChainSettings, gpu: str) -> Network:
    """`gpu` is Kaldi's own option, `optional` or `no`."""
    states = _states(aligned, settings.network.leaves)
    chunks = _chunks(aligned, states, settings.network)
    defining = settings.model_dump(include={"network", "chain", "seed"})
    training = _Training(states.then("chain", defining), states, settings.chain, f"--use-gpu={gpu}")
    folder, schedule = training.folder, settings.chain
    (outputs,) = (int(line.split()[1]) for line in states.lines("log/tree-info.1.log") if "num-pdfs " in line)
    folder.write("network", configuration(settings.network, outputs))
    folder.run("first-model", f"nnet3-init --srand={settings.seed} {folder}/network {folder}/0.raw")
    per_epoch = iterations_per_epoch(chunks, schedule.parallel)
    count = schedule.epochs * per_epoch
    with progress_bar("lattice-free MMI", count) as advance:
        for number, iteration in enumerate(
            iterations(chunks, schedule.epochs, settings.seed, schedule.parallel)
        ):
            is_new = not folder.is_done(f"average-{number}")
            training.iterate(number, count, iteration)
            if is_new and (number + 1) % per_epoch == 0:
                objective = training.objective(number)
                log.info(
                    "chain epoch %d of %d: objective %s", iteration.epoch + 1, schedule.epochs, objective
                )
            advance(1)
    training.combine(count, random.Random(settings.seed).sample(chunks, min(len(chunks), _COMBINING_CHUNKS)))
    return Network(states, folder, "final.mdl")


def _states(aligned: Aligned, leaves: int) -> Workspace:
    """The tree of the network's outputs, and the graph of all phone sequences that training competes with."""
    folder, data = aligned.folder.then("states", leaves), aligned.data
    phones, shards = data.vocabulary.phones, data.clips.plain_shards[:TRIPHONE_SHARDS]
    untied = f"{folder}/untied.mdl"
    folder.write("topology", phones.chain_topology())
    folder.run("untied", f"gmm-init-mono {folder}/topology {MEL_BANDS} {untied} {folder}/untied.tree")
    folder.run_on_shards(
        "convert",
        shards,
        f"lattice-best-path --acoustic-scale=0.1 {aligned.lattices} ark:/dev/null ark:- | "
        f"convert-ali {_SUBSAMPLED} {aligned.model} {untied} {folder}/untied.tree ark:- "
        f"ark:{folder}/SHARD.ali",
    )
    folder.run_on_shards(
        "tree-stats",
        shards,
        f"subsample-feats --n={SUBSAMPLING} {data.cepstra} ark:- | acc-tree-stats {LEFT_BIPHONES} "
        f"--ci-phones={NON_SPEECH} {untied} ark:- ark,s,cs:{folder}/SHARD.ali {folder}/SHARD.tree-stats",
    )
    grow_tree(folder, shards, phones, LEFT_BIPHONES, leaves)
    folder.run("tree-info", f"tree-info {folder}/tree")
    folder.run("transitions", f"copy-transition-model {folder}/0.mdl {folder}/transitions")
    folder.run(
        "denominator",
        f"ali-to-phones {untied} ark:- ark:- | "
        f"chain-est-phone-lm --num-extra-lm-states={min(2000, leaves // 2)} ark:- - | "
        f"chain-make-den-fst {folder}/tree {folder}/transitions - "
        f"{folder}/denominator {folder}/normalisation",
        ((folder / f"{shard}.ali").read_bytes() for shard in shards),
    )
    return folder


def _chunks(aligned: Aligned, states: Workspace, network: NetworkSettings) -> list[str]:
    folder, clips = states.then("chain-chunks", context(network)), aligned.data.clips
    folder.run_on_shards(
        "chunks",
        clips.shards,
        f"lattice-align-phones --replace-output-symbols=true {aligned.model} {aligned.lattices} ark:- | "
        f"chain-get-supervision --lattice-input=true {_SUBSAMPLED} --left-tolerance={_TOLERANCE} "
        f"--right-tolerance={_TOLERANCE} {states}/tree {states}/transitions ark:- ark:- | "
        f"nnet3-chain-get-egs {chunking(network)} {states}/normalisation {clips.features} ark,s,cs:- "
        f"ark,scp:{folder}/SHARD.ark,{folder}/SHARD.scp",
    )
    return listed_chunks(folder, clips.shards)


@dataclass(frozen=True)
class _Training:
    """Iteration N makes the network `N+1.raw` from `N.raw`."""

    folder: Workspace
    states: Workspace
    schedule: Schedule
    gpu: str

    def iterate(self, number: int, count: int, iteration: Iteration) -> None:
        folder, shares = self.folder, [str(rank) for rank in range(len(iteration.shares))]
        # Averaging divides each model's step by their number.
        rate = len(shares) * self.schedule.learning_rate * _FINAL_RATE_SHARE ** (number / max(1, count - 1))
        folder.run(
            f"rate-{number}", f"nnet3-copy --learning-rate={rate:.6g} {folder}/{number}.raw {folder}/start"
        )
        folder.map(partial(self._learn, number, iteration), range(len(shares)))
        learned = folder.each("learned-SHARD", shares)
        folder.run(f"average-{number}", f"nnet3-average {learned} {folder}/{number + 1}.raw")
        folder.remove(f"{number + 1 - _COMBINED_MODELS}.raw")

    def _learn(self, number: int, iteration: Iteration, share: int) -> None:
        folder = self.folder
        folder.run(
            f"train-{number}.{share}",
            f"nnet3-chain-copy-egs --frame-shift={iteration.frame_shift} scp:- ark:- | {self._batching} | "
            f"nnet3-chain-train {self.gpu} {_OBJECTIVE} --srand={number} --apply-deriv-weights=false "
            f"--l2-regularize-factor={1 / len(iteration.shares):.6g} --max-param-change=2 "
            f"{folder}/start {self.states}/denominator ark:- {folder}/learned-{share}",
            as_feed(iteration.shares[share]),
        )

    @property
    def _batching(self) -> str:
        """Chunks of one length make a batch. What is left of each length makes a smaller one."""
        return f"nnet3-chain-merge-egs --minibatch-size=1:{self.schedule.batch_size} ark:- ark:-"

    def objective(self, number: int) -> str:
        """The log-probability of the transcripts per frame, which rises towards 0."""
        text = (self.folder / f"log/train-{number}.0.3.log").read_text(errors="replace")
        found = re.search(r"Overall average objective function for 'output' is (\S+)", text)
        return found[1] if found else "unknown"

    def combine(self, count: int, chunks: Sequence[str]) -> None:
        """Average as many of the last networks as does best on `chunks`, and freeze its statistics."""
        folder, states = self.folder, self.states
        last = (f"{folder}/{number}.raw" for number in range(count, max(0, count - _COMBINED_MODELS), -1))
        folder.run(
            "combine",
            f"nnet3-chain-copy-egs scp:- ark:- | {self._batching} | "
            f"nnet3-chain-combine {self.gpu} {_OBJECTIVE} {states}/denominator {' '.join(last)} ark:- - | "
            f"nnet3-am-init {states}/transitions - - | "
            f"nnet3-am-copy --prepare-for-test=true - {folder}/final.mdl",
            as_feed(chunks),
        )
