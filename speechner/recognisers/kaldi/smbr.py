"""Training the network further, on the state-level minimum Bayes risk of lattices of its own errors."""

from collections.abc import Sequence

from speechner.progress import progress_bar
from speechner.recognisers.kaldi.chain import Network
from speechner.recognisers.kaldi.examples import chunking, iterations, iterations_per_epoch, listed_chunks
from speechner.recognisers.kaldi.gmm import Transcribed
from speechner.recognisers.kaldi.graph import GRAPH, unigram_graph
from speechner.recognisers.kaldi.phones import SILENCE
from speechner.recognisers.kaldi.search import NETWORK_OPTIONS, thinning
from speechner.recognisers.kaldi.settings import ChainSettings, NetworkSettings
from speechner.recognisers.kaldi.workspace import Workspace, as_feed

# A weak network makes lattices so dense that cutting them into chunks would take longer than all the rest.
_MAX_DEPTH = 30


def train_smbr(
    network: Network, data: Transcribed, sentences: Sequence[Sequence[str]], settings: ChainSettings, gpu: str
) -> list[Network]:
    """The network after each epoch."""
    schedule = settings.smbr
    if not schedule.epochs:
        return []
    graph = unigram_graph(network, data.vocabulary, sentences)
    shards = data.clips.sample(schedule.clips)
    chunk_folder = _chunk_folder(network, data, shards, graph, settings.network)
    chunks = listed_chunks(chunk_folder, shards)
    # The rate is constant, so more epochs only add to the earlier ones.
    folder = chunk_folder.then("smbr", schedule.model_dump(exclude={"epochs"}))
    per_epoch, models = iterations_per_epoch(chunks), [network]
    with progress_bar("sMBR", schedule.epochs * per_epoch) as advance:
        for number, iteration in enumerate(iterations(chunks, schedule.epochs, settings.seed)):
            models.append(Network(network.states, folder, f"{number + 1}.mdl"))
            folder.run(
                f"rate-{number}",
                f"nnet3-am-copy --learning-rate={schedule.learning_rate} {models[-2]} {folder}/start",
            )
            folder.run(
                f"train-{number}",
                f"nnet3-discriminative-copy-egs --frame-shift={iteration.frame_shift} scp:- ark:- | "
                f"nnet3-discriminative-merge-egs --minibatch-size=1:{schedule.batch_size} ark:- ark:- | "
                f"nnet3-discriminative-train --use-gpu={gpu} --criterion=smbr --acoustic-scale=1 "
                f"--one-silence-class=true --silence-phones={SILENCE} --apply-deriv-weights=false "
                f"--max-param-change=2 {folder}/start ark:- - | "
                f"nnet3-am-copy --set-raw-nnet=- {folder}/start {models[-1]}",
                as_feed(iteration.shares[0]),
            )
            if number % per_epoch:
                folder.remove(models[-2].model)
            advance(1)
    return models[per_epoch::per_epoch]


def _chunk_folder(
    network: Network, data: Transcribed, shards: Sequence[str], graph: Workspace, sizes: NetworkSettings
) -> Workspace:
    """Each chunk has the right states, and a lattice of those that the network confuses with them."""
    folder = network.folder.then("smbr-chunks", graph.name)
    features = data.clips.features.replace("ark:", "ark,s,cs:")
    folder.run_on_shards(
        "align",
        shards,
        f"{data.graphs(f'{network.states}/tree', str(network))} ark:- | "
        f"nnet3-align-compiled --use-gpu=no {NETWORK_OPTIONS} --transition-scale=1 --self-loop-scale=1 "
        f"--beam=20 --retry-beam=60 {network} ark:- {features} ark:{folder}/SHARD.ali",
    )
    folder.run_on_shards(
        "chunks",
        shards,
        f"nnet3-latgen-faster {NETWORK_OPTIONS} --beam=13 --lattice-beam=7 --max-active=5000 "
        f"{network} {graph}/{GRAPH} {features} ark:- | "
        f"{thinning(_MAX_DEPTH, 'ark:-')} ark:- | "
        f"nnet3-discriminative-get-egs --acoustic-scale=1 --determinize=false {chunking(sizes)} "
        f"{network} {features} ark,s,cs:- "
        f"ark,s,cs:{folder}/SHARD.ali ark,scp:{folder}/SHARD.ark,{folder}/SHARD.scp",
    )
    return folder
