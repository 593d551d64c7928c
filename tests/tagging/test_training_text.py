"""The forms in which the transformer tagger is shown its lines."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from trees import transcripts

from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.languages.spoken import spoken_form
from speechner.tagging.transformer.name_swaps import NameSwaps
from speechner.tagging.transformer.network import TaggerNetwork
from speechner.tagging.transformer.packed_encoder import pack_rows
from speechner.tagging.transformer.possessives import rejoined, split_possessives
from speechner.tagging.transformer.recognition_errors import as_recognised
from speechner.tagging.transformer.settings import TransformerSettings
from speechner.tagging.transformer.tag_sets import TagSet

CALL = (
    "Oui, c'est <pers.ind> <name.first> Jean-Noël </name.first> <name.last> Marchand </name.last> "
    "</pers.ind> de <loc.adm.town> <name> Brest </name> </loc.adm.town> qui appelle."
)


@given(transcripts(vocabulary=("Ann's", "it's", "Li’s", "cat", ",")))
def test_possessives_that_no_node_cuts_are_joined_again(transcript):
    assert rejoined(split_possessives(transcript), transcript) == transcript


def test_a_name_that_ends_before_its_possessive_keeps_most_of_the_time():
    heard = Transcript((Word("Ann's", 1.0, 2.0, speaker="A"), Word("cat's", 2.0, 3.0)))
    found = rejoined(split_possessives(heard).with_entities([Entity("pers.ind", 0, 1)]), heard)
    assert (found.text, to_inline(found)) == ("Ann's cat's", "<pers.ind> Ann </pers.ind> 's cat's")
    assert from_inline(to_inline(found)).tokens == found.tokens
    assert [(word.start, word.end) for word in found.words] == [(1, 1.75), (1.75, 1.75), (1.75, 2), (2, 3)]
    assert found.words[2].speaker == "A"


def test_a_possessive_is_one_spoken_word_however_it_is_cut():
    whole = spoken_form(from_text("Ann's cat"), "en")
    cut = spoken_form(from_inline("<pers.ind> Ann </pers.ind> 's cat"), "en")
    assert cut.tokens == whole.tokens == ["ann's", "cat"]
    assert to_inline(split_possessives(cut, outside=True)) == "<pers.ind> ann </pers.ind> 's cat"


def test_a_recognisers_faults_leave_the_tree_on_the_names():
    line, random = from_inline(CALL), np.random.default_rng(0)
    heard = [as_recognised(line, random) for _ in range(300)]
    for item in heard:
        assert [node.label for node, _ in item.nodes()] == [node.label for node, _ in line.nodes()]
        assert all(
            item.tokens[at].strip(".,") for node, _ in item.nodes() for at in (node.first, node.stop - 1)
        )
    tokens = {token for item in heard for token in item.tokens}
    assert {"marchand", "Marshand", "Jean-Noel", "Jean", "oui"} <= tokens
    assert {item.tokens[-1] for item in heard} >= {".", "appelle"}


def test_names_are_swapped_with_their_like_and_spelled_ones_stay():
    swaps = NameSwaps([from_inline("<pers.ind> <name.last> Le Goff </name.last> </pers.ind>")])
    random, spelled = (
        np.random.default_rng(0),
        from_inline("<pers.ind> <name.last> L I </name.last> </pers.ind>"),
    )
    assert to_inline(swaps.swapped(from_inline(CALL), random)) == to_inline(
        from_inline(CALL.replace("Marchand", "Le Goff"))
    )
    assert swaps.swapped(spelled, random) == spelled


@given(st.lists(st.integers(1, 12)))
def test_packing_places_every_window_once(sizes):
    rows = pack_rows(sizes, 12)
    assert sorted(index for row in rows for index in row) == list(range(len(sizes)))
    filled = sorted(sum(sizes[index] for index in row) for row in rows)
    assert all(total <= 12 for total in filled) and all(total > 6 for total in filled[1:])


def test_packed_rows_give_the_states_and_gradients_of_transformers(tiny_encoder):
    torch.manual_seed(0)
    network = TaggerNetwork(tiny_encoder, [TagSet(["O"], [])] * 3, TransformerSettings(rank=4)).eval()
    adapters = [parameter for parameter in network.encoder.parameters() if parameter.requires_grad]
    for parameter in adapters:
        torch.nn.init.normal_(parameter, std=0.2)
    windows = [[0, 7, 9, 5, 2], [0, 11, 2], [0, 6, 8, 2]]
    packed = network.encode_packed([windows[:2], windows[2:]], 9)
    ours = torch.cat([packed[0, :8], packed[1, :4]])
    theirs = torch.cat([network.encoder(torch.tensor([ids])).last_hidden_state[0] for ids in windows])
    direction = torch.randn_like(ours)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    gradients = (torch.autograd.grad((states * direction).sum(), adapters) for states in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
