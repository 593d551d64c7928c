"""What Parakeet knew of each word as it wrote it: its frames, and the pieces that it passed over."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import numpy as np

from speechner.acoustic.word_head.steps import Alternative, Evidence
from speechner.annotation.tokens import is_punctuation, token_spans
from speechner.annotation.transcript import Word
from speechner.recognisers.parakeet.search import Emission

_MAX_ALTERNATIVES = 4


def evidence_of(
    words: Sequence[Word],
    emissions: Sequence[Emission],
    frames: np.ndarray,
    texts: Sequence[str],
    condense: Callable[[np.ndarray], np.ndarray] | None = None,
) -> tuple[Evidence, ...]:
    """For each spoken one of the `words` that the emissions spell. `texts` are those of all the pieces.

    A word's sound is the mean of its pieces' frames, standardised, and then passed through `condense`.
    """
    # Words and pieces are lined up by how many characters other than spaces come before them.
    piece_starts = list(accumulate((len(texts[each.piece].strip()) for each in emissions), initial=0))
    spoken, means, alternatives = [], [], []
    for word, start in zip(words, accumulate((len(word.text) for word in words), initial=0), strict=False):
        if not is_punctuation(word.text):
            first = min(bisect_right(piece_starts, start), len(emissions)) - 1
            own = emissions[first : max(first + 1, bisect_left(piece_starts, start + len(word.text)))]
            spoken.append(word)
            means.append(frames[[each.frame for each in own]].mean(axis=0))
            likeliest = sorted(_alternatives(word.text, own, texts), key=lambda item: -item.log_odds)
            alternatives.append(tuple(likeliest[:_MAX_ALTERNATIVES]))
    if not spoken:
        return ()
    sounds = np.stack(means)
    sounds = (sounds - sounds.mean(axis=1, keepdims=True)) / (sounds.std(axis=1, keepdims=True) + 1e-6)
    sounds = (condense(sounds) if condense else sounds).astype(np.float16)
    return tuple(map(Evidence, spoken, sounds, alternatives))


def _alternatives(word: str, emissions: Sequence[Emission], texts: Sequence[str]) -> Iterator[Alternative]:
    """The word with one piece replaced by a rival, where that makes one word with other letters."""
    if not any(emission.rivals for emission in emissions):
        return
    pieces = [texts[emission.piece] for emission in emissions]
    if "".join(pieces).strip() != word:
        return
    for index, emission in enumerate(emissions):
        for rival, log_odds in emission.rivals:
            if texts[rival] and texts[rival].startswith(" ") == pieces[index].startswith(" "):
                text = "".join([*pieces[:index], texts[rival], *pieces[index + 1 :]]).strip()
                # An elision is glued to the next word, so only another elision can stand for it.
                is_alike = text[-1:].isalnum() == word[-1].isalnum() and not is_punctuation(text)
                if is_alike and text.lower() != word.lower() and token_spans(text) == [(0, len(text))]:
                    yield Alternative(text, log_odds)
