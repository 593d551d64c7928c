from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from voices import Dictation, timed

from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Transcript
from speechner.annotation.turns import Turn, turns_of
from speechner.corpora.rttm import parse_rttm, read_rttm
from speechner.errors import SpeechnerError
from speechner.speakers.given_turns import RttmRecogniser, with_turns
from speechner.systems.system import System

CLEAN = (
    "SPEAKER débat 1 0.000 1.500 <NA> <NA> Zoé <NA> <NA>\nSPEAKER débat 1 1.500 2.250 <NA> <NA> 2 <NA> <NA>\n"
)
TURNS = [Turn(0.0, 1.5, "Zoé"), Turn(1.5, 3.75, "2")]


def speakers(transcript):
    return "".join(word.speaker for word in transcript.words)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\t").encode(),
        CLEAN.replace(".", ",").encode(),
        CLEAN.replace(" <NA> <NA>\n", "\n").encode(),
        CLEAN.replace(" <NA> <NA>\n", " 0.93 <NA>\n").encode(),
        CLEAN.replace(" <NA> <NA>\n", " 0.93\n").encode(),
        "\n\n\ufeff".join(reversed(2 * CLEAN.splitlines())).encode(),
        f";; note\nSPKR-INFO débat 1 <NA> <NA> <NA> unknown Zoé <NA> <NA>\n{CLEAN}".encode(),
    ],
)
def test_rttm_as_people_save_it_gives_the_same_turns(tmp_path, content):
    (tmp_path / "a.rttm").write_bytes(content)
    assert read_rttm(tmp_path / "a.rttm") == {"débat": TURNS}


@pytest.mark.parametrize("name", ["Anne Roux", "Speaker 1", "7"])
@pytest.mark.parametrize("tail", [" <NA> <NA>", " <NA>", ""])
def test_names_may_hold_spaces(name, tail):
    line = f"SPEAKER day 2 3 1 4.0 1.0 <NA> <NA> {name}{tail}"
    assert parse_rttm(line, "a") == {"day 2 3": [Turn(4.0, 5.0, name)]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no turns"),
        (CLEAN + "débat 1 Zoé 0.0 1.5 bonjour", "line 3: not RTTM"),
        (CLEAN.replace("2.250", "nan"), "line 2: not RTTM"),
        (CLEAN.replace("2.250", "-2"), "line 2: the duration -2 is negative"),
        (CLEAN.replace("Zoé", "<NA>"), "line 1: the turn has no speaker"),
        (CLEAN.replace("\n", ""), "line 1: two turns on one line"),
    ],
)
def test_a_bad_rttm_file_is_refused_with_the_cause(text, message):
    with pytest.raises(SpeechnerError, match=message):
        parse_rttm(text, "a.rttm")


def test_a_word_takes_the_turn_that_covers_most_of_it_or_the_nearest():
    turns = [Turn(0.5, 1.6, "a"), Turn(1.6, 2.2, "b"), Turn(4.2, 4.4, "c")]
    assert speakers(with_turns(timed("un deux trois quatre cinq six"), turns)) == "aabccc"


def test_a_brief_overlap_does_not_break_a_sentence():
    turns = [Turn(0, 5, "a"), Turn(1, 2, "b"), Turn(3, 7, "c")]
    assert speakers(with_turns(timed("un deux trois quatre cinq six sept"), turns)) == "aaaaacc"


def test_elisions_and_punctuation_stay_with_their_word():
    transcript = timed("Il vient d'Albi ? « Oui »")
    assert speakers(with_turns(transcript, [Turn(0, 3.2, "a"), Turn(3.2, 9, "b")])) == "aaaaabbb"
    assert speakers(with_turns(transcript, [Turn(0, 2.5, "a"), Turn(2.5, 9, "b")])) == "aabbbbbb"


def test_an_entity_is_cut_at_a_change_of_speaker():
    transcript = timed(
        "<pers.ind> <name.first> Lina </name.first> . <name.last> Morvan </name.last> </pers.ind>"
    )
    assert to_inline(with_turns(transcript, [Turn(0, 1, "a"), Turn(1, 3, "b")])) == (
        "<pers.ind> <name.first> Lina </name.first> </pers.ind> . "
        "<pers.ind> <name.last> Morvan </name.last> </pers.ind>"
    )


@given(st.text("abc", min_size=5, max_size=5))
def test_turns_give_back_their_speakers_and_no_entity_spans_two(labels):
    transcript = timed("<a> un <b> deux trois <c> quatre </c> </b> </a> <d> cinq </d>")
    result = with_turns(transcript, [Turn(at, at + 1, label) for at, label in enumerate(labels)])
    assert speakers(result) == speakers(with_turns(transcript, turns_of(result))) == labels
    assert all(len(set(labels[node.first : node.stop])) == 1 for node, _ in result.nodes())
    assert [at for root in result.entities for at in range(*root.span)] == list(range(5))


def test_words_without_times_are_left_as_they_are():
    for transcript in (Transcript(), Transcript(tuple(tokenise("un deux"))), from_inline("<a> un </a>")):
        assert with_turns(transcript, TURNS) == transcript


@pytest.fixture
def rttm_system(tmp_path):
    def make(*names):
        lines = (f"SPEAKER {name} 1 0 2 <NA> <NA> s{rank} <NA> <NA>\n" for rank, name in enumerate(names))
        (tmp_path / "a.rttm").write_text("".join(lines))
        return System(RttmRecogniser(Dictation({None: timed("oui")}), tmp_path / "a.rttm"))

    return make


def test_each_recording_finds_its_own_turns_or_fails_alone(rttm_system):
    system = rttm_system("Mon_débat", "data/b.wav", "d1/c", "d2/c")
    first, missing, *others = system.decode_all(["mon débat.mp3", "x.wav", "b.flac", "d2/c.wav", "d1/c.wav"])
    assert [speakers(item.transcript) for item in (first, *others)] == ["s0", "s1", "s3", "s2"]
    assert "x.wav" in str(missing) and "no turns" in str(missing)


def test_one_recording_under_another_name_is_used_with_a_warning(rttm_system, logged):
    assert rttm_system("waveform").decode(Path("a.wav")).words[0].speaker == "s0"
    assert "'waveform', not 'a'" in logged()[0]
    assert isinstance(next(rttm_system("waveform").decode_all(["a.wav", "b.wav"])), SpeechnerError)
