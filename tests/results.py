"""Timed results, as `decode` gives them."""

from dataclasses import replace

from speechner.annotation.inline import from_inline
from speechner.annotation.tokens import is_punctuation
from speechner.corpora.manifest import Utterance

MAYOR = (
    "La <func.ind> <kind> maire </kind> d' <loc.adm.town> <name> Orléans </name> </loc.adm.town> "
    "</func.ind> , <pers.ind> <name.first> Lina </name.first> <name.last> Morvan </name.last> </pers.ind> , "
    "a parlé."
)


def timed(transcript, start=0.0, step=0.5):
    """A word every `step` seconds, with a pause after each. Punctuation takes no time."""
    words, clock, end = [], start + step, start + step
    for word in transcript.words:
        silent = is_punctuation(word.text)
        opening = end if silent and word.text != "«" else clock
        end, clock = (opening, clock) if silent else (clock + 0.8 * step, clock + step)
        words.append(replace(word, start=round(opening, 3), end=round(end, 3)))
    return replace(transcript, words=tuple(words), language="fr"), round(clock + step - start, 3)


def result(tagged=MAYOR, name="u1", audio=None, offset=0.0, step=0.5):
    transcript = from_inline(tagged)
    words, previous = [], ""
    for word in transcript.words:
        words.append(replace(word, glued=word.glued or word.text in ",." or previous.endswith("'")))
        previous = word.text
    transcript, duration = timed(replace(transcript, words=tuple(words)), offset, step)
    return Utterance(name, transcript, audio, offset, duration)


def essence(lines):
    """What must come back from another tool: ids, trees and times."""
    return [
        (
            line.id,
            (line.offset, line.duration),
            [(word.text, word.start, word.end) for word in line.words],
            [(node.label, node.span, depth) for node, depth in line.transcript.nodes()],
        )
        for line in lines
    ]
