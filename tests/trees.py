"""Random transcripts for property tests."""

from hypothesis import strategies as st

from speechner.annotation.transcript import Entity, Transcript, Word

LABELS = ["pers.ind", "org.adm", "loc.adm.town", "name", "kind", "time-modifier"]


@st.composite
def forests(draw, first, stop, depth):
    entities = []
    while depth and first < stop and draw(st.booleans()):
        start = draw(st.integers(first, stop - 1))
        first = draw(st.integers(start + 1, stop))
        entities.append(
            Entity(draw(st.sampled_from(LABELS)), start, first, draw(forests(start, first, depth - 1)))
        )
    return tuple(entities)


@st.composite
def transcripts(draw, vocabulary=("la", "mairie", "de", "brest", "été", "l'"), depth=5, length=8):
    words = draw(st.lists(st.sampled_from(vocabulary), max_size=length))
    return Transcript(tuple(map(Word, words)), draw(forests(0, len(words), depth)))
