import multiprocessing
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from posteriors import TEXT, UNITS, heard
from trees import LABELS, transcripts

from speechner import SpeechnerError
from speechner.annotation.inline import from_inline, to_inline
from speechner.decoding.beam import BeamSearch, BeamSettings
from speechner.decoding.greedy import GreedySearch
from speechner.decoding.pool import SearchPool
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.tree_search import TreeSearch
from speechner.decoding.tuning import tune
from speechner.decoding.units import Units, frames_needed


@pytest.fixture(params=UNITS)
def units(request):
    return UNITS[request.param]


@pytest.fixture(params=[TreeSearch, BeamSearch])
def search_class(request):
    return request.param


@pytest.mark.parametrize("kind", UNITS)
@given(transcript=transcripts())
def test_ctc_labels_round_trip(kind, transcript):
    units = Units(UNITS[kind].pieces, tuple(LABELS), UNITS[kind].subword_model)
    assert to_inline(units.decode(units.encode(transcript))).replace("' ", "'") == to_inline(
        transcript
    ).replace("' ", "'")
    assert units.decode(units.encode(transcript)).tokens == transcript.tokens


def test_each_opening_tag_is_one_symbol_and_all_share_the_close():
    encoded = UNITS["characters"].encode(from_inline("à <loc> <name> brest </name> </loc>"))
    assert len(encoded) == len("à") + 2 + len("brest") + 2
    assert encoded[-1] == encoded[-2]
    assert frames_needed(encoded) == len(encoded) + 1


def test_units_survive_saving(units, tmp_path):
    units.save(tmp_path)
    assert Units.load(tmp_path).encode(TEXT[1]) == units.encode(TEXT[1])


def test_all_searches_give_times_and_confidences(arpa):
    units = UNITS["characters"]
    clip = heard(units, "de <pers> lina </pers>")
    for search in (GreedySearch(units), BeamSearch(units, arpa), TreeSearch(units, arpa)):
        found = search(clip)
        assert to_inline(found) == "de <pers> lina </pers>"
        assert found.times_of(found.entities[0]) == pytest.approx((0.6, 1.3))
        assert (found.words[1].confidence, found.entities[0].confidence) == pytest.approx((0.99, 0.99))


def test_the_language_model_mends_what_greedy_search_mishears(arpa, search_class):
    units, said = UNITS["characters"], to_inline(TEXT[0])
    clip = heard(units, said, instead={"b": "p"})
    assert "prest" in GreedySearch(units)(clip).tokens
    assert to_inline(search_class(units, arpa)(clip)) == said


@pytest.mark.parametrize("penalty", [2.0, 10.0])
def test_two_names_that_the_language_model_never_saw_survive(units, arpa, penalty, search_class):
    said = "voici <pers> zakaria wolkonski </pers> de <loc> <name> brest </name> </loc>"
    assert (
        to_inline(search_class(units, arpa, BeamSettings(unknown_penalty=penalty))(heard(units, said)))
        == said
    )


def test_a_language_model_for_other_tags_is_refused(arpa, search_class):
    with pytest.raises(SpeechnerError, match="<time>"):
        search_class(UNITS["characters"].with_labels_of([from_inline("<time> x </time>")]), arpa)


@pytest.fixture(scope="module")
def noisy_clips():
    units, random = UNITS["characters"], np.random.default_rng(0)
    clips = [heard(units, to_inline(line), 0.8).log_probs for line in TEXT * 2]
    noisy = [clip + random.normal(0, 1.5, clip.shape) for clip in clips]
    return [Posteriors(clip - np.log(np.exp(clip).sum(axis=1, keepdims=True))) for clip in noisy]


@pytest.mark.parametrize(
    "method", [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()]
)
def test_several_jobs_give_what_one_gives(arpa, noisy_clips, method, search_class):
    search = search_class(UNITS["characters"], arpa, BeamSettings(width=4))
    with SearchPool(search, 2, method) as pool:
        assert pool(noisy_clips) == [search(clip) for clip in noisy_clips]


def test_a_binary_language_model_gives_the_hypotheses_of_its_arpa_file(
    arpa, noisy_clips, tmp_path, search_class
):
    if not shutil.which("build_binary"):
        pytest.skip("needs KenLM's build_binary; see lm/README.md")
    subprocess.run(["build_binary", arpa, tmp_path / "lm.bin"], check=True, capture_output=True)
    text, binary = (
        search_class(UNITS["characters"], path, BeamSettings(width=4)) for path in (arpa, tmp_path / "lm.bin")
    )
    assert list(map(binary, noisy_clips)) == list(map(text, noisy_clips))


def test_tuning_turns_up_a_language_model_that_helps(arpa, search_class):
    units = UNITS["characters"]
    clips = [heard(units, to_inline(line), instead={"b": "p"}) for line in TEXT]
    deaf = BeamSettings(lm_weight=0, unknown_penalty=0, unknown_letter_penalty=0, width=4)
    with SearchPool(search_class(units, arpa, deaf)) as pool:
        assert "prest" in pool(clips)[0].tokens
        assert [line.tokens for line in pool(clips, tune(pool, clips, TEXT))] == [
            line.tokens for line in TEXT
        ]
