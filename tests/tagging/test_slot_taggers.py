"""The ten taggers of Dinarelli et al. (2017)."""

import json
from dataclasses import replace

import pytest
import torch

import speechner
from speechner.annotation.inline import from_inline, to_inline
from speechner.settings import validated
from speechner.tagging.catalogue import SLOT_TAGGERS, TaggerSettings, load_tagger, train_tagger
from speechner.tagging.labellers.labeller import Sentence
from speechner.tagging.labellers.windowed.labeller import WindowLabeller
from speechner.tagging.labellers.windowed.settings import NETWORK_NAMES, NetworkChoice

TOWNS = ["brest", "le mans", "caen"]
FLIGHTS = [f"de <from> {a} </from> à <to> {b} </to> ce soir" for a in TOWNS for b in TOWNS]
SMALL = {
    "window": {"words": 5, "embedding": 12, "hidden": 24, "dropout": 0.05},
    "boosting": {"iterations": 40, "sample": 64},
}
TRAINING = {"epochs": 6, "batch_words": 64, "learning_rate": 0.03, "precision": "float32"}


def trained(name, lines, folder, **window):
    settings = validated(TaggerSettings, SMALL, {"window": {"training": TRAINING, **window}})
    trees = list(map(from_inline, lines))
    return train_tagger(name, trees * (48 // len(trees)), trees, settings, folder / "training")


@pytest.mark.parametrize("name", SLOT_TAGGERS)
def test_each_learns_and_never_sees_a_reference_label(name, tmp_path):
    trained(name, FLIGHTS, tmp_path).save(tmp_path / "model")
    tagger, right = load_tagger(tmp_path / "model"), list(map(from_inline, FLIGHTS))
    wrong = [
        tree.with_entities(
            replace(root, label="to" if root.label == "from" else "from") for root in tree.entities
        )
        for tree in right
    ]
    found = tagger.tag([tree.with_entities(()) for tree in right])
    assert list(map(to_inline, found)) == FLIGHTS
    # The confidences are compared too.
    assert tagger.tag(right) == tagger.tag(wrong) == found


@pytest.mark.parametrize(
    ("name", "carries"),
    [("mlp-softmax", False), ("mlp-crf", True), ("jordan", True), ("ejordan", True)],
)
def test_only_label_dependencies_carry_a_slot_past_the_window(name, carries, tmp_path):
    lines = [f"{word} <{word}> x x x x x </{word}>" for word in ("from", "to")]
    found = trained(name, lines, tmp_path, words=3, history=2).tag(list(map(from_inline, lines)))
    assert (list(map(to_inline, found)) == lines) == carries


def test_the_backward_network_is_trained_first_and_then_kept(tmp_path):
    from safetensors.torch import load_file

    (labeller,) = trained("bi-ejordan", FLIGHTS, tmp_path).labellers
    first = load_file(tmp_path / "training/pass1/backward/checkpoint.safetensors")
    for name, value in labeller.network.behind.state_dict().items():
        assert torch.equal(value, first[f"best/network.{name}"])
    (resumed,) = trained("bi-ejordan", FLIGHTS, tmp_path).labellers
    torch.testing.assert_close(resumed.state_dict(), labeller.state_dict(), rtol=0, atol=0)


def untrained(name):
    torch.manual_seed(0)
    settings = NetworkChoice(network=name, embedding=8, hidden=8, spelling=False, history=2)
    return WindowLabeller({"tags": ["B-a", "I-a", "O"], "words": list("abc")}, settings).eval()


def test_both_directions_combine_by_geometric_mean():
    network = untrained("bi-jordan").network
    symbols, mask = torch.tensor([[[1], [3], [2], [2], [1]]]), torch.ones(1, 5, dtype=torch.bool)
    both = network.log_probs(symbols, mask)
    ahead = network.ahead.scores_after(network.ahead.read(symbols, mask), both.argmax(2)).softmax(2)
    mean = (ahead * network.behind.log_probs(symbols, mask).exp()).sqrt()
    torch.testing.assert_close(both.exp(), mean / mean.sum(2, keepdim=True))


@pytest.mark.parametrize("name", NETWORK_NAMES)
def test_padding_changes_nothing(name):
    labeller, short = untrained(name), Sentence(tuple("abc"))
    (alone,), (beside, _, empty) = (
        labeller.label([short]),
        labeller.label([short, Sentence(("b",) * 9), Sentence(())]),
    )
    assert beside.tags == alone.tags and beside.probabilities == pytest.approx(alone.probabilities, abs=1e-5)
    assert empty.tags == []


@pytest.mark.parametrize("name", ["3pass-bi-ejordan", "3pass-boosting", "ejordan"])
def test_they_learn_trees_in_the_cascade_or_with_joined_tags(name, tmp_path):
    lines = [f"la <org> <kind> mairie </kind> de <loc> <name> {town} </name> </loc> </org>" for town in TOWNS]
    assert list(map(to_inline, trained(name, lines, tmp_path).tag(list(map(from_inline, lines))))) == lines


def test_train_takes_columns_and_a_list_of_classes_that_tag_then_applies(cli, tmp_path):
    (tmp_path / "train.conll").write_text("à O\nbrest B-to\n\nà O\ndemain O\n\nà O\nplus O\n\n" * 8, "utf-8")
    (tmp_path / "classes.txt").write_text("town\tBrest\ntown Saint-Étienne\n", "latin-1")
    options = [
        "--tagger=boosting",
        "--set=boosting.iterations=9",
        f"--set=word_classes={tmp_path}/classes.txt",
    ]
    cli("train", "tagger", tmp_path / "train.conll", "--output", tmp_path / "model", *options)
    run = cli("tag", "--model", tmp_path / "model", "--format", "json", stdin="à saint-étienne\nà lille")
    assert [json.loads(line)["tagged"] for line in run.stdout.splitlines()] == [
        "à <to> saint-étienne </to>",
        "à lille",
    ]
    assert speechner.load(tmp_path / "model").tag("à Brest").entities[0].text == "Brest"
