"""Results with speakers."""

from dataclasses import replace

from hypothesis import strategies as st
from results import result, timed
from trees import transcripts

from speechner.annotation.transcript import concatenate
from speechner.corpora.manifest import Utterance

NAMES = ["speaker1", "Lina Morvan", 'Jo "B" <&> - words', "é@x"]


def said_by(speaker, transcript):
    return replace(transcript, words=tuple(replace(word, speaker=speaker) for word in transcript.words))


def conversation(*turns, name="talk", audio=None, language="fr"):
    """Each turn is a speaker, a start, and tagged text whose first word comes half a second later."""
    whole = concatenate(
        [said_by(speaker, result(tagged, offset=start).transcript) for speaker, start, tagged in turns]
    )
    duration = max(word.end for word in whole.words) + 1
    return Utterance(name, replace(whole, language=language), audio, 0.0, duration)


def with_value(line, rank, value, unit=None):
    entities = list(line.transcript.entities)
    entities[rank] = replace(entities[rank], value=value, unit=unit)
    return replace(line, transcript=line.transcript.with_entities(entities))


def interview(**options):
    """The third turn starts before the second ends."""
    line = conversation(
        ("speaker1", 0, "Je m' appelle <pers.ind> Lina Morvan </pers.ind> ."),
        (
            "speaker2",
            3661,
            "Ça coûte <amount> <val> 97,5 </val> euros </amount> à <loc.adm.town> Brest </loc.adm.town> .",
        ),
        ("speaker1", 3662.2, "À <loc.adm.town> Brest </loc.adm.town> , vraiment ?"),
        **options,
    )
    return with_value(line, 1, "97.5", "EUR")


@st.composite
def conversations(draw, speakers=(*NAMES, None), overlap=True):
    """A speaker may talk over any other, but not over themselves."""
    parts, free, latest = [], {}, 0.0
    for speaker in draw(st.lists(st.sampled_from(speakers), min_size=1, max_size=5)):
        earlier = draw(st.sampled_from([0, 0.7, 1.5, 4])) if overlap else 0
        start = max(free.get(speaker, 0.0), round(latest - earlier, 3))
        turn = draw(
            transcripts(("la", "été", "Brest", "97"), depth=3, length=5).filter(lambda item: item.words)
        )
        turn, duration = timed(turn, start)
        free[speaker] = start + duration
        latest = max(latest, start + duration)
        parts.append(said_by(speaker, turn))
    return Utterance("u", concatenate(parts), duration=round(latest, 3))


def spoken(line):
    return [(word.text, word.speaker) for word in line.words]
