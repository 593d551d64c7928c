"""How scoring time grows with the length of a simulated broadcast: python benchmarks/scoring.py

Each time is also given as a ratio to a peer run just before it: difflib, aligning the same words one
utterance at a time. The ratio depends much less on the machine than the seconds do.
"""

import argparse
import random
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate, product

from speechner.annotation.events import Close, Event, Open, from_events, to_events
from speechner.annotation.inline import from_inline
from speechner.annotation.transcript import Transcript, Word, concatenate
from speechner.scoring.report import Score, score_corpus
from speechner.scoring.ser.matching import remembered_search

WORDS_PER_UTTERANCE = 20
SYLLABLES = [consonant + vowel for consonant in "bfgkprtvz" for vowel in "aiou"]
VOCABULARY = ["".join(parts) for size in (2, 3) for parts in product(SYLLABLES, repeat=size)][:10_000]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
TOWN = "<loc.adm.town> <name> w </name> </loc.adm.town>"
OFFICE = f"<org.adm> <kind> w </kind> w {TOWN} </org.adm>"
TREES = [
    list(to_events(from_inline(tagged)))
    for tagged in (
        TOWN,
        OFFICE,
        f"<func.ind> <kind> w </kind> w w {OFFICE} </func.ind>",
        "<pers.ind> <name.first> w </name.first> <name.last> w </name.last> </pers.ind>",
        "<amount> <val> w w </val> <unit> w </unit> </amount>",
    )
]

Corpus = dict[str, Transcript]


def any_word(rng: random.Random) -> Word:
    return Word(rng.choices(VOCABULARY, cum_weights=ZIPF)[0])


def spoken(rng: random.Random) -> Transcript:
    events: list[Event] = []
    left = WORDS_PER_UTTERANCE
    while left:
        piece = rng.choice(TREES) if left > 6 and rng.random() < 0.1 else [Word("w")]
        events += (any_word(rng) if isinstance(event, Word) else event for event in piece)
        left -= sum(isinstance(event, Word) for event in piece)
    return from_events(events)


def misheard(reference: Transcript, rate: float, rng: random.Random) -> Iterator[Event]:
    """Words substituted, deleted and inserted; nodes missed and mislabelled."""
    kept = []
    for event in to_events(reference):
        luck = rng.random() / rate
        if isinstance(event, Open):
            kept.append(luck > 0.5)
            if kept[-1]:
                yield event if luck > 1 else Open("org.ent")
        elif isinstance(event, Close):
            if kept.pop():
                yield event
        elif luck > 1:
            yield event
        elif luck > 0.4:
            yield any_word(rng)
        elif luck > 0.2:
            yield from (event, any_word(rng))


def simulate(words: int, rate: float) -> tuple[list[Transcript], list[Transcript]]:
    rng = random.Random(0)
    references = [spoken(rng) for _ in range(words // WORDS_PER_UTTERANCE)]
    return references, [from_events(misheard(reference, rate, rng)) for reference in references]


def layouts(ours: Sequence[Transcript], theirs: Sequence[Transcript]) -> dict[str, tuple[Corpus, Corpus]]:
    def numbered(transcripts: Sequence[Transcript]) -> Corpus:
        return {str(index): transcript for index, transcript in enumerate(transcripts)}

    line = numbered([concatenate(ours)])
    fifth = len(theirs) // 5
    return {
        "utterances": (numbered(ours), numbered(theirs)),
        "one line": (line, numbered([concatenate(theirs)])),
        "one line, a fifth dropped": (line, numbered([concatenate([*theirs[:fifth], *theirs[2 * fifth :]])])),
    }


def peer(references: Sequence[Transcript], hypotheses: Sequence[Transcript]) -> None:
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        SequenceMatcher(None, reference.tokens, hypothesis.tokens).get_opcodes()


def full_report(references: Corpus, hypotheses: Corpus) -> Score:
    # No row may profit from the searches of the rows before it.
    remembered_search.cache_clear()
    score = score_corpus(references, hypotheses)
    score.to_dict()
    return score


def timed(job: Callable[[], object]) -> tuple[float, object]:
    started = time.process_time()
    result = job()
    return time.process_time() - started, result


def peak_megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, nargs="+", default=[25_000, 50_000, 100_000])
    parser.add_argument("--error-rate", type=float, default=0.2, help="share of words and of nodes to damage")
    parser.add_argument("--memory", action="store_true", help="also trace the peak of memory, which is slow")
    arguments = parser.parse_args()
    # Loads NumPy and the number rules before any clock runs.
    full_report(*layouts(*simulate(5_000, 0.01))["utterances"])
    columns = (
        f"{'words':>8}{'seconds':>9}{'µs/word':>9}{'x difflib':>11}{'WER':>7}{'SER':>7}{'approximate':>13}"
    )
    print(f"{'layout':<26}{columns}{'  peak MB' if arguments.memory else ''}")
    for words in arguments.words:
        sides = simulate(words, arguments.error_rate)
        for name, corpora in layouts(*sides).items():
            job = partial(full_report, *corpora)
            baseline, _ = timed(partial(peer, *sides))
            seconds, score = timed(job)
            assert isinstance(score, Score)
            memory = f"{peak_megabytes(job):9.0f}" if arguments.memory else ""
            print(
                f"{name:<26}{words:8}{seconds:9.2f}{seconds / words * 1e6:9.0f}{seconds / baseline:11.1f}"
                f"{score.wer:7.1f}{score.ser:7.1f}{score.approximate:13}{memory}",
                flush=True,
            )


if __name__ == "__main__":
    main()
