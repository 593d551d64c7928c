"""The decision trees that tie the states of phones in context."""

from collections.abc import Sequence

from speechner.recognisers.kaldi.phones import Phones
from speechner.recognisers.kaldi.workspace import Workspace, as_feed

TRIPHONES = "--context-width=3 --central-position=1"
LEFT_BIPHONES = "--context-width=2 --central-position=1"


def grow_tree(folder: Workspace, shards: Sequence[str], phones: Phones, context: str, leaves: int) -> None:
    """From the folder's `topology` and each shard's `SHARD.tree-stats`, write `tree` and a model `0.mdl`."""
    stats = f"{folder}/tree-stats"
    folder.run("sum-tree-stats", f"sum-tree-stats {stats} {folder.each('SHARD.tree-stats', shards)}")
    folder.run(
        "cluster-phones", f"cluster-phones {context} {stats} - {folder}/clusters", as_feed(phones.sets())
    )
    folder.run(
        "questions",
        f"compile-questions {context} {folder}/topology - {folder}/questions",
        as_feed([*folder.lines("clusters"), *phones.questions()]),
    )
    folder.write("roots", (f"shared split {sound}" for sound in phones.sets()))
    folder.run(
        "tree",
        f"build-tree {context} --max-leaves={leaves} {stats} {folder}/roots {folder}/questions "
        f"{folder}/topology {folder}/tree",
    )
    folder.run("first-model", f"gmm-init-model {folder}/tree {stats} {folder}/topology {folder}/0.mdl")
    folder.remove("*.tree-stats")
