"""Listed names in Whisper's prompt. Whisper sometimes copies its prompt, so it also decodes without one."""

from collections.abc import Callable, Sequence

from speechner.annotation.transcript import Word
from speechner.recognisers.spelling.name_list import NameList
from speechner.recognisers.spelling.proposals import Proposal, listed_runs, proposals, respelled
from speechner.recognisers.whisper.cleaning import mentions_hint, span_of, supported_by

# The windows of a batch share one prompt, which must have room for the names of each.
WINDOWS_PER_PROMPT = 4
# Whisper follows its prompt readily, so the match must be better than one that Parakeet would check.
_MIN_EVIDENCE = 1.5
_MIN_BONUS = 4.0
_SLACK_SECONDS = 0.5

# From the names in the prompt to the words of each window.
Decode = Callable[[Sequence[str]], list[list[Word]]]


def heard_with_short_list(decode: Decode, hints: Sequence[str]) -> list[list[Word]]:
    """All the hints are in the prompt. One stands only where something like it is heard without them."""
    heard = decode(hints)
    if hints and any(mentions_hint(words, hints) for words in heard):
        return [supported_by(*pair) for pair in zip(heard, decode(()), strict=True)]
    return heard


def heard_with_long_list(
    decode: Decode, names: NameList, language: str, fit: Callable[[Sequence[str]], bool]
) -> list[list[Word]]:
    """The prompt holds the names that sound most like something heard without it, as many as `fit` allows.

    Only those that Whisper then writes at the same place are taken, and nothing else changes.
    """
    unhinted = decode(())
    proposed = [list(filter(_is_strong, proposals(words, names, language))) for words in unhinted]
    prompt: list[str] = []
    for proposal in sorted((each for own in proposed for each in own), key=lambda each: -each.evidence):
        if proposal.name not in prompt and fit([*prompt, proposal.name]):
            prompt.append(proposal.name)
    if not prompt:
        return unhinted
    return [
        respelled(words, _confirmed(own, words, hinted, names))
        for words, own, hinted in zip(unhinted, proposed, decode(prompt), strict=True)
    ]


def _is_strong(proposal: Proposal) -> bool:
    return proposal.evidence >= _MIN_EVIDENCE and proposal.bonus >= _MIN_BONUS


def _confirmed(
    proposed: Sequence[Proposal], unhinted: Sequence[Word], hinted: Sequence[Word], names: NameList
) -> list[Proposal]:
    written = [(text, *_span(hinted[run.start : run.stop])) for run, text in listed_runs(hinted, names)]

    def is_written(proposal: Proposal) -> bool:
        start, end = _span(unhinted[proposal.first : proposal.stop])
        return any(
            text == proposal.name and first < end + _SLACK_SECONDS and start < last + _SLACK_SECONDS
            for text, first, last in written
        )

    return list(filter(is_written, proposed))


def _span(words: Sequence[Word]) -> tuple[float, float]:
    return span_of(words[0])[0], span_of(words[-1])[1]
