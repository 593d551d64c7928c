import itertools
import math
from collections import defaultdict

import kenlm
import numpy as np
import pytest
from posteriors import TEXT, UNITS, heard

from speechner import SpeechnerError
from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.transcript import MAX_DEPTH, Transcript
from speechner.decoding.greedy import GreedySearch
from speechner.decoding.hotwords import Hotwords
from speechner.decoding.nbest import Hypothesis, joined
from speechner.decoding.nesting import Nesting
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tree_search import TreeSearch
from speechner.decoding.units import BLANK, Units
from speechner.lm.estimation import estimate
from speechner.lm.words import lm_words

CHARACTERS = UNITS["characters"]


def noise(seed, frames, units, sharpness=2.0):
    scores = sharpness * np.random.default_rng(seed).normal(size=(frames, len(units)))
    return Posteriors(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Units, a language model, and every path of 6 frames that spells a well-formed tree, by its tree."""
    text = [from_inline(line) for line in ("a <x> aa </x>", "<x> <y> a </y> a </x>", "<y> a </y> a a")]
    units, path = Units.characters(text), tmp_path_factory.mktemp("lm") / "lm.arpa"
    estimate(map(lm_words, text), 3, path)
    paths = defaultdict(list)
    for frames in itertools.product(range(len(units)), repeat=6):
        paths[tuple(unit for unit, _ in itertools.groupby(frames) if unit != BLANK)].append(frames)
    trees = defaultdict(list)
    for spelled, ways in paths.items():
        if not (tree := units.decode(spelled)).repairs:
            trees[tuple(lm_words(tree))] += ways
    return units, path, {words: np.array(ways) for words, ways in trees.items()}


@pytest.mark.parametrize("seed", range(20))
def test_a_wide_beam_finds_the_trees_that_enumeration_finds(tiny, seed):
    units, path, trees = tiny
    floors = dict.fromkeys(("unit_floor", "tag_floor", "beam_floor"), -200.0)
    settings = BeamSettings(width=10_000, lm_weight=0.7, tag_bonus=2.5, unknown_letter_penalty=0.3, **floors)
    clip, model = noise(seed, 6, units), kenlm.Model(str(path))

    def score(words):
        total = math.log(np.exp(clip.log_probs[range(6), trees[words]].sum(axis=1)).sum())
        total += 0.7 * math.log(10) * model.score(" ".join(words))
        return total + sum(
            2.5 if word[0] == "<" else 1.0 - (word not in model) * (2.0 + 0.3 * len(word)) for word in words
        )

    expected = sorted(trees, key=score, reverse=True)[:5]
    found = TreeSearch(units, path, settings).best(clip, 5)
    assert [tuple(lm_words(item.transcript)) for item in found] == expected
    assert [item.score for item in found] == pytest.approx(list(map(score, expected)), abs=1e-4)


@pytest.mark.parametrize("kind", UNITS)
@pytest.mark.parametrize(("width", "sharpness"), [(1, 3), (4, 1), (8, 30)])
def test_noise_gives_well_formed_trees_with_times_in_order(arpa, kind, width, sharpness):
    search = TreeSearch(UNITS[kind], arpa, BeamSettings(width=width, tag_bonus=6))
    for seed in range(10):
        for item in search.best(noise(seed, 6 * seed, UNITS[kind], sharpness), 1 + seed % 3):
            times = [time for word in item.transcript.words for time in (word.start, word.end)]
            assert not item.transcript.repairs and times == sorted(times)
            assert math.isfinite(item.score) and 0 < item.probability <= 1


def test_a_close_that_is_faintly_heard_is_taken_where_it_is_heard(arpa):
    said = "voici <pers> lina </pers> de paris"
    clip = heard(CHARACTERS, said, 0.9999)
    frame = clip.log_probs[:, -1].argmax()
    clip.log_probs[frame, [BLANK, -1]] = np.log([0.999, 0.001])
    assert GreedySearch(CHARACTERS)(clip).repairs
    assert to_inline(TreeSearch(CHARACTERS, arpa, BeamSettings(width=2))(clip)) == said


def test_nesting_stops_at_the_limit():
    opening, letter, close = CHARACTERS.encode(from_inline("<loc> a </loc>"))
    path = [opening, BLANK] * 20 + [letter] + [close, BLANK] * 20
    found = TreeSearch(CHARACTERS)(Posteriors(np.log(np.eye(len(CHARACTERS))[path] + 1e-6)))
    assert not found.repairs and len(list(found.nodes())) == MAX_DEPTH


def test_only_the_pairs_of_training_may_be_asked_for():
    said, pairs = "<name> <loc> brest </loc> </name>", Nesting.of(TEXT).pairs()
    clip = heard(CHARACTERS, said)
    assert to_inline(TreeSearch(CHARACTERS, pairs=pairs)(clip)) == said
    found = TreeSearch(CHARACTERS, None, BeamSettings(seen_pairs=True), pairs=pairs)(clip)
    assert found.entities and set(Nesting.of([found]).pairs()) <= set(pairs)
    with pytest.raises(SpeechnerError, match="pairs of its training set"):
        TreeSearch(CHARACTERS, None, BeamSettings(seen_pairs=True))


def test_the_open_node_settles_where_a_close_goes():
    early, late = "<pers> <name> lina </name> </pers> de paris", "<pers> <name> lina </name> de paris </pers>"
    first, second = (heard(CHARACTERS, said, 0.9999).log_probs for said in (early, late))
    clip, close = Posteriors(np.concatenate([first, second[-3:]])), len(CHARACTERS) - 1
    for frame in np.flatnonzero(clip.log_probs.argmax(axis=1) == close)[1:]:
        clip.log_probs[frame, [BLANK, close]] = np.log(0.5)
    for usual in (early, late):
        nesting = Nesting.of([from_inline(usual)] * 50)
        assert to_inline(TreeSearch(CHARACTERS, nesting=nesting)(clip)) == usual


def test_the_narrowest_beam_drops_a_tag_that_nothing_will_close():
    clip = heard(CHARACTERS, "<pers> <loc> paris </loc> </pers> voici", 0.9999)
    opening, *_, close = np.flatnonzero(clip.log_probs.argmax(axis=1) > len(CHARACTERS.pieces))
    clip.log_probs[opening, [BLANK, clip.log_probs[opening].argmax()]] = np.log([0.2, 0.8])
    clip = Posteriors(np.delete(clip.log_probs, close, axis=0))
    assert to_inline(TreeSearch(CHARACTERS, None, BeamSettings(width=1))(clip)) == "<loc> paris </loc> voici"


def test_a_listed_name_wins_a_close_call_and_no_other(arpa):
    said = "voici <pers> boris </pers> <pers> kolin </pers>"
    clip = heard(CHARACTERS, said, instead={"b": "p", "k": "z"})
    assert TreeSearch(CHARACTERS, arpa)(clip).tokens == ["voici", "poris", "zolin"]
    assert to_inline(TreeSearch(CHARACTERS, arpa, names=Hotwords(["Boris KOLIN", "Poriss"]))(clip)) == said
    clear = heard(CHARACTERS, "voici poris", 0.9999)
    assert TreeSearch(CHARACTERS, arpa, names=Hotwords(["Boris"]))(clear).tokens == ["voici", "poris"]


@pytest.mark.parametrize(
    ("said", "letters"),
    [("le mans", 7), ("le man", 0), ("le le mans", 7), ("brest nord", 5), ("brest est", 9)],
)
def test_only_the_letters_of_whole_names_earn(said, letters):
    clip, names = heard(CHARACTERS, said, 0.9999), Hotwords(["Le Mans", "Brest", "Brest-Est"])
    plain, favoured = (TreeSearch(CHARACTERS, names=item).best(clip, 1)[0] for item in (None, names))
    assert favoured.score - plain.score == pytest.approx(BeamSettings().name_bonus * letters, abs=1e-3)


def test_the_lists_of_chunks_join_as_trying_every_way_does():
    random = np.random.default_rng(0)
    chunks = [[Hypothesis(from_inline(word), random.normal()) for word in "abc"] for _ in range(4)]
    ways = sorted(itertools.product(*chunks), key=lambda way: -sum(item.score for item in way))
    expected = [[item.transcript.text for item in way] for way in ways[:5]]
    assert [item.transcript.tokens for item in joined(chunks, 5)] == expected
    assert joined([], 3) == [Hypothesis(Transcript())]
