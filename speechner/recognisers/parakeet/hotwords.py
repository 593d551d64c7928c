"""Listed names in Parakeet's passages. Each is proposed by its sound, and then scored by the network."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from speechner.annotation.tokens import retokenise
from speechner.annotation.transcript import Word, join_words
from speechner.languages.detection import likeliest_language
from speechner.recognisers.parakeet.lattice import Prediction, after_reading, log_probability
from speechner.recognisers.parakeet.network import Transducer
from speechner.recognisers.parakeet.passages import Passage
from speechner.recognisers.parakeet.search import Emission
from speechner.recognisers.spelling.name_list import NameList
from speechner.recognisers.spelling.proposals import (
    LISTED_CONFIDENCE,
    Proposal,
    listed_runs,
    proposals,
    respelled,
)

# This bounds the time that a passage takes, however long the list is.
_MAX_PROPOSALS = 12
# The pieces after a name are scored with it, so that it must account for all of its frames, and no others.
_FOLLOWING_PIECES = 2
_SLACK_FRAMES = 4
# Alignments this far below the score to beat add nothing that matters.
_PRUNING_MARGIN = 3.0
_SECONDS_PER_SOUND = 0.08


def with_listed_names(
    passage: Passage,
    emissions: Sequence[Emission],
    frames: np.ndarray,
    network: Transducer,
    names: NameList,
    language: str | None,
) -> Passage:
    """The passage with the listed names that it holds spelled as listed, and marked as sure."""
    if not names or not passage.words:
        return passage
    words = list(passage.words)
    proposed = proposals(words, names, language or likeliest_language(join_words(words)))
    scorer = _Scorer(network, frames, emissions, words)
    margins = {proposal: scorer.margin(proposal) for proposal in proposed[:_MAX_PROPOSALS]}
    accepted = sorted((each for each in margins if margins[each] > 0), key=lambda each: -margins[each])
    for proposal in accepted:
        _widen(words, proposal, passage)
    words = retokenise(respelled(words, accepted)) if accepted else words
    for run, _ in list(listed_runs(words, names)):
        for index in run:
            words[index] = replace(words[index], confidence=LISTED_CONFIDENCE)
    return replace(passage, words=tuple(words))


def _widen(words: list[Word], proposal: Proposal, passage: Passage) -> None:
    """Sounds that the heard words lacked may lie on either side of them, and redaction must cover these."""
    first, last, seconds = proposal.first, proposal.stop - 1, proposal.missing * _SECONDS_PER_SOUND
    start, end = words[first].start or 0.0, words[last].end or 0.0
    earliest = (words[first - 1].end or 0.0) if first else passage.start
    words[first] = replace(words[first], start=min(start, max(start - seconds, earliest)))
    # Punctuation takes no time, and moves with the word before it.
    stop = next((at for at in range(last + 1, len(words)) if (words[at].end or 0.0) > end), len(words))
    latest = (words[stop].start or 0.0) if stop < len(words) else passage.end
    end = max(end, min(end + seconds, latest))
    words[last] = replace(words[last], end=end)
    words[last + 1 : stop] = (replace(word, start=end, end=end) for word in words[last + 1 : stop])


class _Scorer:
    """Compares respellings of a passage's words with the pieces that were heard, over the same frames."""

    def __init__(
        self, network: Transducer, frames: np.ndarray, emissions: Sequence[Emission], words: Sequence[Word]
    ) -> None:
        self._network, self._frames, self._emissions, self._words = network, frames, emissions, words
        self._pieces = [emission.piece for emission in emissions]
        self._texts = [network.vocabulary.texts[piece] for piece in self._pieces]
        # Words and pieces are lined up by how many characters other than spaces come before them.
        self._piece_starts = list(accumulate((len(text.strip()) for text in self._texts), initial=0))
        self._word_starts = list(accumulate((len(word.text) for word in words), initial=0))
        self._predictions: dict[int, Prediction] = {}
        self._heard: dict[tuple[int, int], float] = {}

    def margin(self, proposal: Proposal) -> float:
        """The log-odds of the proposal against the heard words, with its bonus."""
        start, end = self._word_starts[proposal.first], self._word_starts[proposal.stop]
        # Text is turned into pieces from a space on, so an elision before the name is scored with it.
        first = bisect_right(self._piece_starts, start) - 1
        while first and not self._texts[first].startswith(" "):
            first -= 1
        stop = min(bisect_left(self._piece_starts, end), len(self._pieces))
        heard = "".join(text.strip() for text in self._texts[first:stop])
        offset = self._piece_starts[first]
        text = heard[: start - offset] + proposal.text + heard[end - offset :]
        if (first, stop) not in self._heard:
            self._heard[first, stop] = self._score(first, stop, self._pieces[first:stop], -np.inf)
        to_beat = self._heard[first, stop] - proposal.bonus
        pieces = self._network.vocabulary.pieces_of(text)
        return self._score(first, stop, pieces, to_beat - _PRUNING_MARGIN) - to_beat

    def _score(self, first: int, stop: int, pieces: Sequence[int], floor: float) -> float:
        """That of `pieces` in place of the emissions `first` to `stop`."""
        following = self._emissions[stop : stop + _FOLLOWING_PIECES]
        is_last = len(following) < _FOLLOWING_PIECES
        free = self._emissions[first - 1].frame + self._emissions[first - 1].frames if first else 0
        start = max(free, self._emissions[first].frame - _SLACK_FRAMES)
        end = len(self._frames) if is_last else following[-1].frame + _SLACK_FRAMES
        return log_probability(
            self._network,
            self._frames[start:end],
            self._prediction(first),
            [*pieces, *(emission.piece for emission in following)],
            is_last=is_last,
            floor=floor,
        )

    def _prediction(self, count: int) -> Prediction:
        if count not in self._predictions:
            known = max((each for each in self._predictions if each < count), default=0)
            self._predictions[count] = after_reading(
                self._network, self._pieces[known:count], self._predictions.get(known)
            )
        return self._predictions[count]
