"""Listed names in Parakeet and Whisper, whose networks are scripted."""

import itertools
import unicodedata

import numpy as np
import pytest
from scripted_parakeet import ScriptedNetwork, write_scripted
from speech import speak

from speechner.annotation.transcript import Word, join_words
from speechner.audio.reading import SAMPLE_RATE, Recording
from speechner.errors import SpeechnerError
from speechner.recognisers.catalogue import open_recogniser
from speechner.recognisers.parakeet.doubts import doubt_about
from speechner.recognisers.parakeet.lattice import after_reading, log_probability
from speechner.recognisers.recognition import Request
from speechner.recognisers.spelling.name_list import NameList
from speechner.recognisers.whisper.hints import heard_with_long_list

SYLLABLES = [consonant + vowel for consonant in "bdfklmprstv" for vowel in ("a", "i", "ou")]
UNSAID = ["".join(parts).capitalize() for parts in itertools.product(SYLLABLES, repeat=3)][::7]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_scripted(tmp_path_factory.mktemp("scripted"))


@pytest.fixture(scope="module")
def draft_of(folder):
    clip = speak("La mairie de Brest ouvre demain matin.")

    def draft_of(best, second, hints, gap=1.0):
        recogniser = open_recogniser("parakeet", language="fr", hints=hints)
        recogniser._network = ScriptedNetwork(folder, best, second, gap)
        (draft,) = recogniser.drafts([Request(Recording(clip, sample_rate=SAMPLE_RATE))])
        return draft

    return draft_of


def text_of(draft):
    return draft.finished("").transcript.text


@pytest.mark.parametrize(
    ("best", "second", "hint"),
    [
        ("Voici Simon T_ivol__.", "Voici Simon Thivolle.", "Simon Thivolle"),
        ("Voici Simon T_ivol__.", "Voici Simon Thivolle.", "THIVOLLE, SIMON"),
        ("Voici monsieur T_ivol__.", "Voici monsieur Thivolle.", "Simon Thivolle"),
        ("Sur France à terre, oui", "Sur France Inter__, oui", "France Inter"),
        ("Il va à port nichet", "Il va à Por__nichet", "Pornichet"),
        ("Le maire d'_Ennebon_ dort.", "Le maire d'Hennebont dort.", "Hennebont"),
        ("Dimit__ est loin.", "Dimmitt est loin.", "Dimmitt"),
    ],
)
def test_a_name_among_thousands_is_spelled_as_listed(draft_of, best, second, hint):
    assert text_of(draft_of(best, second, [*UNSAID, hint], gap=0.5)) == second.replace("_", "")


@pytest.mark.parametrize(
    ("best", "second", "hints", "gap"),
    [
        ("Il vit en Iran.", "Il vit en Irak.", ["Irak"], 15.0),
        ("Il vit en Iran.", "Il vit en Irak.", ["Irak", "Iran"], 1.0),
        ("Voici Marie Dupond.", "Voici Marie Dupont.", ["Jean Dupont"], 1.0),
        ("Voici Patricia_______.", "Voici Patricia Martin.", ["Patricia Martin"], 0.1),
        ("Il vient de Strasbourg.", "Il vient___ Strasbourg.", ["Strasbourg"], 0.5),
        ("Il mange une orange.", "Il mange une Orange.", ["Orange"], 5.0),
        ("Voici Hélen_e.", "Voici Helen_e.", ["HELENE"], 1.0),
        ("La mairie ouvre demain.", "La mairie ouvre demain.", UNSAID, 1.0),
    ],
)
def test_a_name_that_is_not_said_changes_nothing(draft_of, best, second, hints, gap):
    assert text_of(draft_of(best, second, hints, gap)) == best.replace("_", "")


def test_a_respelled_name_covers_its_time_and_is_not_doubted(draft_of):
    script = "Voici Raf____in__, enfin.", "Voici Raffar_in__, enfin."
    (before,), (after,) = (draft_of(*script, hints).passages for hints in ([], ["Raffarin"]))
    old, new = before.words[1], after.words[1]
    assert (old.text, new.text, new.confidence) == ("Rafin", "Raffarin", 1.0)
    assert new.start <= old.start < old.end < new.end
    times = [time for word in after.words for time in (word.start, word.end)]
    assert times == sorted(times)


def test_a_listed_name_heard_right_is_not_sent_to_whisper(draft_of):
    script = "Nous avons vu madame Morvan hier.", "Nous avons vu madame Morvin hier."
    (passage,) = draft_of(*script, ["Anne Morvan"], gap=0.1).passages
    assert doubt_about(passage, "fr") is None
    assert [word.confidence for word in passage.words if word.text == "Morvan"] == [1.0]


def test_parakeet_gives_one_spelling_with_no_list(draft_of):
    draft = draft_of("Voici Tivolle, oui, Thivol.", "Voici Tivolle, oui, Thivel.", [])
    assert text_of(draft) == "Voici Tivolle, oui, Tivolle."


def test_the_lattice_sums_every_alignment(folder):
    network = ScriptedNetwork(folder, "a", "a", 0.0)
    frames = np.random.default_rng(0).normal(size=(4, network.blank + 1))
    scores, durations = map(np.exp, network.join(frames))

    def total(time, pieces):
        if time == len(frames):
            return float(not pieces)
        waiting = scores[time, network.blank] * durations[time, 1] * total(time + 1, pieces)
        return waiting + sum(
            scores[time, piece] * durations[time, skip] * total(time + skip, pieces[1:])
            for piece in pieces[:1]
            for skip in (0, 1)
        )

    arguments = network, frames, after_reading(network, []), [3, 9, 4]
    found = log_probability(*arguments, is_last=True)
    assert found == pytest.approx(np.log(total(0, [3, 9, 4])))
    assert log_probability(*arguments, is_last=True, floor=-1.0) == -np.inf


@pytest.mark.parametrize(
    ("line", "written"),
    [
        (unicodedata.normalize("NFD", "\ufeff  Hélène \u00a0Noël\r"), "Hélène Noël"),
        ("Dupont, Jean", "Jean Dupont"),
        ("DUPONT Jean-Pierre", "Jean-Pierre Dupont"),
        ("Jean DUPONT", "Jean Dupont"),
        ("CHARLES DE GAULLE", "Charles de Gaulle"),
        ("jeanne d’arc", "Jeanne d'Arc"),
        ("AIX-EN-PROVENCE", "Aix-en-Provence"),
        ("LOUIS XIV", "Louis XIV"),
        ("BNP Paribas", "BNP Paribas"),
        ("SNCF", "SNCF"),
        ("McDonald", "McDonald"),
        ("iPhone", "iPhone"),
    ],
)
def test_a_list_is_read_as_users_type_it(line, written):
    assert NameList(["", line, " ", "---", line]).written == (written,)


def test_an_acronym_stays_one_among_names_in_ordinary_case():
    assert NameList(["UNESCO", "Brest", "Lyon"]).written[0] == "UNESCO"


@pytest.mark.parametrize("asr", ["parakeet", "tiny", "parakeet+tiny"])
@pytest.mark.parametrize("hints", [[f"Nom{number}" for number in range(100_001)], ["a" * 201]])
def test_a_list_past_the_limits_is_refused_before_any_model_loads(asr, hints):
    with pytest.raises(SpeechnerError, match="limited to 100000 names"):
        open_recogniser(asr, hints=hints)


@pytest.mark.parametrize(
    ("hinted", "expected"),
    [
        ("Voilà Simon Thivolle, près d'Hennebont. Thivolle", "Voici Simon Thivolle, près d'Hennebont."),
        ("Voici Simon Tivol, près d'Hennebont.", "Voici Simon Tivol, près d'Hennebont."),
        ("Hennebont. Voici Simon Tivol, près d'Ennebon.", "Voici Simon Tivol, près d'Ennebon."),
    ],
)
def test_whisper_is_prompted_with_the_names_that_sound_like_its_words(hinted, expected):
    prompts = []

    def decode(prompt):
        prompts.append(set(prompt))
        text = hinted if prompt else "Voici Simon Tivol, près d'Ennebon."
        return [[Word(word, rank, rank + 0.8, 0.7) for rank, word in enumerate(text.split())]]

    names = NameList([*UNSAID, "Simon Thivolle", "Hennebont"])
    (words,) = heard_with_long_list(decode, names, "fr", lambda prompt: len(prompt) <= 2)
    assert join_words(words) == expected
    assert prompts == [set(), {"Simon Thivolle", "Hennebont"}]
