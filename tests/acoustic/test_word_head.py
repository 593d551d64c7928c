"""The head that takes a step per word, on made-up words and sounds."""

import itertools
from dataclasses import replace

import hypothesis
import numpy as np
import pytest
import torch
from hypothesis import given
from trees import transcripts

from speechner.acoustic.settings import acoustic_settings
from speechner.acoustic.word_head.examples import Lesson
from speechner.acoustic.word_head.head import SLOTS, WordHead
from speechner.acoustic.word_head.lining_up import lined_up
from speechner.acoustic.word_head.network import WordNetwork, Words, tag_loss
from speechner.acoustic.word_head.spellings import Spellings
from speechner.acoustic.word_head.steps import Steps
from speechner.acoustic.word_head.training import train_word_head
from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Word
from speechner.decoding.greedy import GreedySearch
from speechner.errors import SpeechnerError

SOUND_WIDTH = 6
CPU = torch.device("cpu")


def settings_for(encoder, epochs):
    layers = {"encoder": {"name": "parakeet", "embeddings": str(encoder)}}
    layers["network"] = {"layers": 2, "width": 24, "dropout": 0.0}
    layers["training"] = {"epochs": epochs, "learning_rate": 0.02, "precision": "float32"}
    return acoustic_settings("small", layers)


def lesson(label, heard):
    """`Caen` is a town or a person, and only its sound says which."""
    transcript = from_inline(f"Lina quitte <{label}> <name> Caen </name> </{label}> .")
    sounds = np.full((4, SOUND_WIDTH), 1 if label == "loc" else -1, np.float16)
    return Lesson(transcript, sounds if heard else None, weight=40)


TEXT = Lesson(from_inline("la <org> mairie de <loc> <name> Brest </name> </loc> </org> ferme"), weight=40)


def trained(encoder, workdir, epochs=2, **options):
    lessons = [lesson("loc", True), lesson("pers", True), TEXT]
    dev = [(Steps(item.transcript.words, item.sounds), item.transcript) for item in lessons]
    settings = settings_for(encoder, epochs)
    return train_word_head(lessons, dev, settings, workdir, CPU, sound_width=SOUND_WIDTH, **options)


def decoded(head, item):
    steps = head.with_condensed(Steps(item.transcript.words, item.sounds))
    return GreedySearch(head.units)(head.posteriors(steps, "fr"))


@pytest.fixture(scope="module")
def head(tiny_encoder, tmp_path_factory):
    return trained(tiny_encoder, tmp_path_factory.mktemp("head"), epochs=16)


@pytest.mark.parametrize("item", [TEXT, lesson("loc", True), lesson("pers", True)])
def test_it_learns_trees_from_text_alone_and_labels_from_sound(head, item, tmp_path):
    head.save(tmp_path / "head")
    assert to_inline(decoded(WordHead.load(tmp_path / "head"), item)) == to_inline(item.transcript)


def test_a_transfer_keeps_the_spellings_and_takes_the_new_levels_labels(head, tiny_encoder, tmp_path):
    types = trained(tiny_encoder, tmp_path, 1, level="types", init=head)
    assert types.units.labels == ("loc", "org", "pers")
    assert types.spellings is head.spellings


def test_a_finished_run_resumes_to_the_same_weights_and_refuses_other_labels(tiny_encoder, tmp_path):
    first, again = trained(tiny_encoder, tmp_path), trained(tiny_encoder, tmp_path)
    assert all(np.array_equal(first.weights[name], again.weights[name]) for name in first.weights)
    with pytest.raises(SpeechnerError, match="other labels"):
        trained(tiny_encoder, tmp_path, level="words")


@pytest.mark.parametrize("name", ["weights.safetensors", "subwords.safetensors", "spellings.json"])
def test_a_damaged_folder_gets_one_message(head, name, tmp_path):
    head.save(tmp_path / "head")
    (tmp_path / "head" / name).write_text("{}")
    with pytest.raises(SpeechnerError, match="damaged"):
        WordHead.load(tmp_path / "head")


def test_the_head_without_torch_gives_what_the_network_gives_in_a_padded_batch(tiny_encoder):
    settings, random = settings_for(tiny_encoder, 1), np.random.default_rng(0)
    lines = [["la", "mairie", "ferme"], ["il", "pleut", "sur", "Lille", "ce", "matin"]]
    spellings = Spellings.for_words(dict.fromkeys(itertools.chain(*lines), 5), tiny_encoder)
    torch.manual_seed(0)
    network = WordNetwork(settings.network, spellings, SOUND_WIDTH, labels=2).eval()
    with torch.no_grad():
        for value in network.state_dict().values():
            value += 0.1 * torch.rand_like(value) if value.is_floating_point() else 0
        network.softmax.bias.zero_()
        sounds = random.standard_normal((3, SOUND_WIDTH), np.float32)
        arrays = (*spellings.read([*lines[0], *lines[1]]), np.array([3, 6]), np.arange(3), sounds)
        expected = network(Words(*map(torch.from_numpy, arrays)))
    head = WordHead(("a", "b"), spellings, settings.encoder, settings.network, network.exported())
    steps = head.with_condensed(Steps(tuple(map(Word, lines[0])), sounds))
    # Each word has its slots, each followed by a blank, on both sides of its own frame.
    frames = head.posteriors(steps, "fr").log_probs.reshape(3, 4 * SLOTS + 1, -1)
    np.testing.assert_allclose(frames[:, : 2 * SLOTS : 2, [0, -3, -2]], expected.opens[:3], atol=1e-4)
    np.testing.assert_allclose(frames[:, 2 * SLOTS + 1 :: 2, [0, -1]], expected.closes[:3], atol=1e-4)


@pytest.mark.parametrize("tags", [(), (2,), (1, 1), (2, 1, 1, 2)])
def test_the_loss_sums_every_way_to_place_a_words_tags_in_its_slots(tags):
    log_probs = torch.randn(1, SLOTS, 3, generator=torch.Generator().manual_seed(0)).log_softmax(dim=2)
    paths = (path for path in itertools.product(range(3), repeat=SLOTS) if tuple(filter(None, path)) == tags)
    total = sum(log_probs[0, range(SLOTS), list(path)].sum().exp() for path in paths)
    targets = torch.tensor([[*tags, *[0] * (SLOTS - len(tags))]])
    assert tag_loss(log_probs, targets).item() == pytest.approx(-total.log().item(), abs=1e-4)


def heard(text):
    words = tuple(tokenise(text))
    return Steps(words, np.arange(1, len(words) + 1, dtype=np.float16)[:, None])


def test_a_spoken_references_tags_are_carried_to_the_written_words_that_were_heard():
    reference = from_inline("le <date> <day> vingt et un </day> mai </date> à <loc> saint malo </loc>")
    _, found = lined_up(reference, heard("Euh, le 21 mai, à Saint-Mâlo."))
    assert to_inline(found) == "Euh, le <date> <day> 21 </day> mai </date> , à <loc> Saint-Mâlo </loc> ."


def test_a_badly_heard_clip_keeps_its_own_words_and_takes_the_sounds():
    reference = from_inline("il pleut , sur <loc> Brest </loc>")
    steps, found = lined_up(reference, heard("il peut sur presse"), max_wer=20)
    assert found == reference and steps.words == reference.words
    assert steps.sounds[:, 0].tolist() == [1, 2, 0, 3, 4]


@hypothesis.settings(max_examples=30)
@given(transcripts(), transcripts())
def test_any_reference_gives_a_tree_over_the_heard_words_and_an_exact_one_loses_nothing(reference, other):
    assert lined_up(reference, Steps(other.words))[1].words == other.words
    assert lined_up(reference, Steps(reference.words))[1] == reference


def test_a_long_recording_is_cut_between_sentences_or_else_at_a_pause():
    sentence = tokenise("Il pleut sur Brest depuis ce matin.")
    endless = [Word("et", at, at + (0.5 if at == 69 else 1)) for at in range(150)]
    words = (*sentence * 7, replace(endless[0], text="Et"), *endless[1:])
    parts = list(Steps(words).stretches())
    assert [len(part.words) for part in parts] == [40, 16, 70, 80]
    assert sum((part.words for part in parts), ()) == words
