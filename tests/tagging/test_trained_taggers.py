"""Each tagger, trained on a few sentences through the command line."""

import itertools
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import speechner
from speechner.annotation.inline import from_inline
from speechner.annotation.levels import from_levels
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript
from speechner.tagging.kinds import load_tagger
from speechner.tagging.labellers.labeller import Labelling
from speechner.tagging.schemes.cascade import Cascade
from speechner.tagging.schemes.scheme_tagger import SchemeTagger
from speechner.tagging.transformer.subwords import WINDOW, SubwordReader
from speechner.tagging.transformer.tag_sets import TagSet

STORED = Path(__file__).parents[1] / "released/stored"
FRAMES = [
    "la <org.adm> <kind> mairie </kind> de {town} </org.adm> ferme",
    "il pleut sur {town} ce matin",
    "<pers.ind> <name.first> Lina </name.first> </pers.ind> quitte {town}",
]
TOWNS = ["Brest", "Lille", "Le Mans", "Caen"]
SENTENCES = [
    frame.format(town=f"<loc.adm.town> <name> {town} </name> </loc.adm.town>")
    for frame, town in itertools.product(FRAMES, TOWNS)
]


def manifest(path, records):
    path.write_text("".join(json.dumps(record | {"language": "fr"}) + "\n" for record in records))
    return path


@pytest.fixture
def train(cli, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))

    def run(name, extra=()):
        whole = [{"tagged": line} for line in SENTENCES]
        options = [
            f"encoder={tiny_encoder}",
            "restyle=false",
            "training.epochs=8",
            "training.precision=float32",
            "training.learning_rate=0.01",
            "training.batch_subwords=128",
        ]
        files = [
            manifest(tmp_path / "train.jsonl", [*whole, *extra] * 8),
            "--dev",
            manifest(tmp_path / "dev.jsonl", whole),
        ]
        cli(
            "train",
            "tagger",
            *files,
            "--tagger",
            name,
            "--output",
            tmp_path / "model",
            *(f"--set=transformer.{item}" for item in options),
            "--set=bilstm={width=24, training={epochs=10, batch_words=32, learning_rate=0.02}}",
            "--set=bilstm.training.precision=float32",
        )
        return speechner.load(tmp_path / "model")

    return run


@pytest.mark.parametrize(
    "name", ["binary-crf", "1pass-crf", "3pass-crf", "3pass-bilstm-crf", "3pass-transformer"]
)
def test_a_tagger_learns_nested_trees(train, name):
    system = train(name)
    for sentence in SENTENCES:
        result = system.tag(from_inline(sentence).text)
        assert result.tagged == sentence
        assert all(0.5 < node.confidence <= 1 for entity in result.entities for node in entity.walk())
    assert system.tag(" ").entities == ()


def test_a_family_that_a_source_leaves_out_is_not_learned_as_outside(train):
    silent_on_persons = {"tagged": "Lina quitte <loc> Brest </loc>", "unannotated": ["pers", "components"]}
    system = train("3pass-transformer", [silent_on_persons] * 16)
    assert system.tag("Lina quitte Brest").tagged == SENTENCES[8]


def test_a_truncated_crf_is_refused(train, tmp_path):
    train("3pass-crf")
    weights = tmp_path / "model/pass2/weights.crfsuite"
    weights.write_bytes(weights.read_bytes()[:200])
    with pytest.raises(speechner.SpeechnerError, match="pass2 is damaged"):
        speechner.load(tmp_path / "model")


def test_text_with_no_tree_is_refused(cli, tmp_path):
    path = manifest(tmp_path / "train.jsonl", [{"text": "oui"}, {"text": "non"}])
    assert "holds no entity" in cli("train", "tagger", path, "--output", tmp_path / "model", status=1).stderr


def test_each_pass_is_fed_the_predicted_levels_and_never_the_reference():
    fed = []

    class AllOutside:
        def label(self, sentences):
            return [Labelling(["O"] * len(item.words), [1.0] * len(item.words)) for item in sentences]

    def trainer(train, dev):
        fed.append([list(tags) for tags in train[0][0].above])
        return AllOutside()

    reference = from_inline("<a> <b> <c> x </c> </b> </a>")
    tagger = SchemeTagger.train([reference], [], lambda _: Cascade(), trainer)
    assert fed == [[], [["O"]], [["O"], ["O"]]]
    assert tagger.tag([reference])[0].entities == ()


@given(tokens=st.lists(st.sampled_from(["Brest", ",", "l'", "\U0001f600", "mairie" * 60]), max_size=200))
def test_windows_give_every_word_one_position(tiny_encoder, tokens):
    windows = SubwordReader(tiny_encoder).windows(tokens)
    assert [window.first + rank for window in windows for rank in range(len(window.positions))] == list(
        range(len(tokens))
    )
    assert all(0 < at < len(window.ids) - 1 <= WINDOW + 1 for window in windows for at in window.positions)


@given(st.integers(0, 999), st.integers(1, 4))
def test_the_best_sequence_is_the_best_legal_one(seed, length):
    tags = ["O", "B-a", "I-a", "B-a+B-b", "I-a+B-b", "I-a+I-b"]
    scores = np.random.default_rng(seed).normal(size=(length, len(tags)))
    words = from_text("x " * length)

    def is_legal(path):
        root = ["B-r", *["I-r"] * (length - 1)]
        return not from_levels(words, [root, [tags[tag] for tag in path], ["O"] * length]).repairs

    ranked = sorted(
        itertools.product(range(len(tags)), repeat=length),
        key=lambda path: -scores[range(length), path].sum(),
    )
    assert tuple(TagSet(tags, ["a", "b"]).best_sequence(scores)) == next(filter(is_legal, ranked))


@pytest.mark.parametrize("name", ["binary-crf", "1pass-crf", "3pass-crf", "3pass-transformer", "pipeline"])
def test_a_tagger_keeps_all_but_the_tree(name, monkeypatch, tmp_path):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path))
    if name == "pipeline":
        tagger, text = load_tagger(STORED / "workdir/taggers/3pass-crf"), "2 1"
    else:
        tagger, text = load_tagger(STORED / "models" / name), "Lina quitte Brest"
    if name == "3pass-transformer":
        tagger.description["encoder"] = str(STORED / "encoders/xlm-roberta")
    words = (
        replace(word, start=at, end=at + 1, confidence=0.5, speaker=f"S{at}", guessed=True)
        for at, word in enumerate(from_text(text).words)
    )
    given = Transcript(tuple(words), language="en")
    (found,) = tagger.tag([given])
    assert found.entities and found.with_entities(()) == given


def test_a_labeller_of_an_unknown_kind_is_named(tmp_path):
    description = shutil.copytree(STORED / "models/3pass-crf", tmp_path / "model") / "pass2/model.json"
    description.write_text(description.read_text().replace('"crf"', '"lattice"'))
    with pytest.raises(speechner.SpeechnerError, match="pass2 holds a model of kind 'lattice'"):
        load_tagger(tmp_path / "model")
