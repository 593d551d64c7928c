from dataclasses import replace

import pytest

from speechner.annotation.inline import from_inline
from speechner.annotation.transcript import concatenate
from speechner.corpora.manifest import Utterance, read_manifest, write_manifest
from speechner.corpora.speakers import rename_speakers
from speechner.languages.speaker_names import suggested_names


def dialogue(language, script):
    """Turns are parted by `|` and open with their speaker. Square brackets hold a person."""
    turns = []
    for line in script.split("|"):
        speaker, text = line.strip().split(" ", 1)
        turn = from_inline(text.replace("[", "<pers.ind> ").replace("]", " </pers.ind>"))
        turns.append(replace(turn, words=tuple(replace(word, speaker=speaker) for word in turn.words)))
    return replace(concatenate(turns), language=language)


def names(language, script):
    return {item.speaker: item.name for item in suggested_names(dialogue(language, script))}


@pytest.mark.parametrize(
    ("language", "script", "expected"),
    [
        ("fr", "A Je m'appelle [Lina Morvan], et j'habite à Brest.", {"A": "Lina Morvan"}),
        ("fr", "A Alors je m’appelle Lina Morvan et je suis née ici.", {"A": "Lina Morvan"}),
        ("fr", "A bonjour je m'appelle [lina morvan] j'habite ici", {"A": "lina morvan"}),
        ("fr", "A Mon nom est Anne de Villiers.", {"A": "Anne de Villiers"}),
        ("fr", "A Allô, bonjour, c'est [Paul]. | B Oui, ici [Marc Petit].", {"A": "Paul", "B": "Marc Petit"}),
        ("fr", "A Bonjour, je suis le docteur [Martin].", {"A": "Martin"}),
        ("fr", "A [Paul Petit] à l'appareil.", {"A": "Paul Petit"}),
        ("fr", "A Moi, c'est [Lina]. | B Pardon ? | A Je m'appelle [Lina Morvan].", {"A": "Lina Morvan"}),
        ("fr", "A Il est huit heures. Le journal, [Anne Roux]. | B Bonjour à tous.", {"B": "Anne Roux"}),
        ("fr", "A La parole est à Mme [Roux]. | B Merci, monsieur le président.", {"B": "Roux"}),
        ("fr", "A Bonjour, [Anne Roux]. | B Bonjour, [Paul]. | C Il pleut sur Brest.", {"B": "Anne Roux"}),
        (
            "fr",
            "B Il est midi. | A Le journal, [Anne Roux]. | B Bonjour. Il pleut ce matin sur la Bretagne.",
            {"B": "Anne Roux"},
        ),
        ("fr-CA", "A Un reportage de [Luc Roy]. | B Ici, tout est calme.", {"B": "Luc Roy"}),
        (
            "en",
            "A This is [Diane] in New Jersey. | B And I'm [Sheila] in Texas.",
            {"A": "Diane", "B": "Sheila"},
        ),
        ("en", "A Hello, my name is Tom Baker and I live here.", {"A": "Tom Baker"}),
        ("en", "A Thank you for calling Acme, this is [Ann], how can I help?", {"A": "Ann"}),
        ("en", "A [Ann Lee] speaking.", {"A": "Ann Lee"}),
        ("en", "A Over to you, [Ann Lee]. | B Thank you very much.", {"B": "Ann Lee"}),
        ("en", "A Over to you, [Ann]. | B Thanks. In fact my name is [Joan].", {"B": "Joan"}),
    ],
)
def test_a_speaker_is_named_from_what_is_said(language, script, expected):
    assert names(language, script) == expected


@pytest.mark.parametrize(
    ("language", "script"),
    [
        ("fr", "A Il s'appelle [Paul Petit]. | B Je connais [Paul Petit]."),
        ("fr", "A Elle m'a dit : je m'appelle [Lina]."),
        ("fr", "A Le titre est « Je m'appelle [Lina] »."),
        ("fr", "A Je ne m'appelle pas [Lina]."),
        ("fr", "A Je suis [Paul Petit] sur les réseaux."),
        ("fr", "A Je suis la sœur de [Paul]. Je suis Breton."),
        ("fr", "A Bonjour, c'est [Paul] ?"),
        ("fr", "A Je m'appelle [Lina]. Je m'appelle [Anne]."),
        ("fr", "A Je m'appelle [Lina]. | B Je m'appelle [Lina]."),
        ("fr", "B Il fait beau. | A Le journal, [Anne Roux]. | B Il fait très beau."),
        ("fr", "A Dans le journal, [Anne Roux] critique le maire. | B Elle a raison."),
        ("fr", "A C'était un reportage de [Luc Roy]. | B Et maintenant, le sport."),
        ("fr", "A Je m'appelle | B [Lina] est arrivée."),
        ("fr", "A Je m'appelle [PERS_1]."),
        ("en", "A This is [Ann], my sister. | B Nice to meet you."),
        ("en", "A This is [Ann]. She works with me."),
        ("en", "A I'm [Ann's] brother. I'm American. This is London."),
        ("en", "A Is this [Diane]? | B No, it is not."),
        ("en", "A And he said, hello, I'm [Tom]."),
        ("de", "A My name is [Tom]."),
    ],
)
def test_no_name_is_suggested_in_doubt(language, script):
    assert names(language, script) == {}


def test_the_evidence_is_the_sentence_with_its_place_and_times():
    transcript = dialogue("fr", "A Qui parle ? | B Bonjour . Je m'appelle [Lina] . Voilà .")
    words = (replace(word, start=float(at), end=at + 0.5) for at, word in enumerate(transcript.words))
    (suggestion,) = suggested_names(replace(transcript, words=tuple(words)))
    (evidence,) = suggestion.evidence
    assert (evidence.kind, evidence.span, evidence.start, evidence.end) == ("own", (5, 10), 5.0, 9.5)
    assert evidence.text.startswith("Je m'appelle Lina")


def test_a_result_holds_its_suggestions_and_they_follow_its_words(tmp_path):
    line = Utterance("talk", dialogue("en", "A Who is it ? | B This is [Diane] ."))
    evidence = {"kind": "own", "text": "This is Diane .", "span": [4, 8]}
    assert line.to_dict()["suggested_names"] == [{"speaker": "B", "name": "Diane", "evidence": [evidence]}]
    write_manifest(tmp_path / "talk.jsonl", [line])
    (renamed,) = rename_speakers(read_manifest(tmp_path / "talk.jsonl"), {"B": "Caller"})
    assert [(item.speaker, item.name) for item in renamed.suggested_names] == [("Caller", "Diane")]
    assert "suggested_names" not in replace(renamed, transcript=renamed.transcript.sliced(0, 4)).to_dict()
