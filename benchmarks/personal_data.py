"""What `redact --types personal` leaves of the sentences in `personal/`, as text or as synthetic speech.

A sentence marks each personal item as `{kind: words}`. The people and numbers are invented, and the marks
are model-labelled. Write rules from the dev set only: errors are never printed for the test set.
"""

import argparse
import io
import json
import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from scipy.stats import binomtest

import speechner
from speechner.annotation.tokens import from_text, is_punctuation, token_spans
from speechner.corpora.manifest import write_manifest
from speechner.redaction.plan import plan_redaction
from speechner.redaction.selection import choose_targets
from speechner.scoring.report import score_corpus
from speechner.systems.system import System

FOLDER = Path(__file__).parent
MARGIN = 0.1
PAUSE_SECONDS = 0.05
# Less than this holds no whole sound of speech.
AUDIBLE_SECONDS = 0.03


def sentences(split):
    """Each one's language and pieces. A piece is its text, and its kind if it is a personal item."""
    for language in ("fr", "en"):
        for line in (FOLDER / f"personal/{split}.{language}.txt").read_text("utf-8").splitlines():
            pieces = re.findall(r"\{(\w+): (.*?)\}|([^{]+)", line)
            yield language, [(item or other, kind or None) for kind, item, other in pieces]


def text_of(pieces):
    return "".join(text for text, _ in pieces)


def spans_in(text, words):
    """The range of characters of each word. The tagger may cut a word, as it does `Hollis's`."""
    spans, stop = [], 0
    for word in words:
        first = text.index(word.text, stop)
        spans.append((first, stop := first + len(word.text)))
    return spans


def our_masks(system, lines):
    """For each sentence, the ranges of characters that are masked. Each is a recording of its own."""
    for language, pieces in lines:
        found = system.tag(text := text_of(pieces), language=language).transcript
        spans = spans_in(text, found.words)
        targets = choose_targets([found], ["personal"])
        yield [(spans[target.first][0], spans[target.stop - 1][1]) for target in targets]


def presidio_masks(python, lines):
    texts = json.dumps([(language, text_of(pieces)) for language, pieces in lines])
    command = [python, FOLDER / "personal_data_presidio.py"]
    return json.loads(
        subprocess.run(command, input=texts, stdout=subprocess.PIPE, text=True, check=True).stdout
    )


def on_text(lines, masks, show):
    counts = Counter()
    for (language, pieces), ranges in zip(lines, masks, strict=True):
        text, start = text_of(pieces), 0
        hidden = {at for first, stop in ranges for at in range(first, stop)}
        words = [(first, stop) for first, stop in token_spans(text) if not is_punctuation(text[first:stop])]
        # A possessive ending is no part of a name.
        words = [(first, stop - 2 * text.endswith(("'s", "’s"), first + 1, stop)) for first, stop in words]
        for piece, kind in pieces:
            own = [span for span in words if start <= span[0] < start + len(piece)]
            left = [text[first:stop] for first, stop in own if not hidden.issuperset(range(first, stop))]
            start += len(piece)
            if kind:
                count_item(counts, "all", language, kind, is_left=bool(left))
            else:
                counts.update(others=len(own), kept=len(left))
            if show and len(left) != (0 if kind else len(own)):
                print(f"  {kind or 'other'} {piece!r} leaves {' '.join(left)!r}")
    report(counts, "other words")


def spoken(text, language):
    """The samples and their rate, without the silence on each side."""
    command = ["espeak-ng", "-v", language, "-s", "150", "--stdout"]
    sound = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    samples, rate = soundfile.read(io.BytesIO(sound), dtype="float32")
    return np.trim_zeros(samples), rate


def on_speech(system, lines, show, cache):
    """Each piece is said by itself, so that the time of every item is known exactly."""
    counts = Counter()
    heard = {line.id: line for line in speechner.read_manifest(cache)} if cache and cache.exists() else {}
    references, hypotheses = defaultdict(dict), defaultdict(dict)
    for language, pieces in lines:
        said = [(*spoken(text, language), kind) for text, kind in pieces if re.search(r"\w", text)]
        rate = said[0][1]
        pause = np.zeros(round(PAUSE_SECONDS * rate), np.float32)
        samples = np.concatenate([part for own, _, _ in said for part in (pause, own)] + [pause] * 4)
        if (text := text_of(pieces)) not in heard:
            bare = System(system.recogniser)
            heard[text] = replace(bare.decode(samples, rate, language=language), id=text, audio=None)
            if cache:
                write_manifest(cache, heard.values())
        (line,) = system.tag_all([heard[text]])
        references[language][text], hypotheses[language][text] = (
            from_text(text, language),
            heard[text].transcript,
        )
        audible = samples != 0
        plan = plan_redaction([line], ["personal"], MARGIN, len(samples) / rate)
        for start, end in plan.stretches:
            audible[round(start * rate) : round(end * rate)] = False
        position = 0
        for own, _, kind in said:
            position += len(pause) + len(own)
            seconds = audible[position - len(own) : position].sum() / rate
            if not kind:
                counts.update(others=np.count_nonzero(own) / rate, kept=seconds)
                continue
            is_left = seconds > AUDIBLE_SECONDS
            count_item(counts, "all", language, kind, is_left=is_left)
            hidden = masks_within(line, plan, (position - len(own)) / rate, position / rate)
            if kind == "person" and hidden and all(hidden):
                count_item(counts, "person, with all the words heard for it masked", is_left=is_left)
            if show and is_left:
                print(f"  {kind} leaves {seconds:.2f} s: {text} | {line.text} | {plan.text}", end="")
    report(counts, "seconds of other speech")
    for language, own in references.items():
        print(f"{language}: the word error rate is {score_corpus(own, hypotheses[language]).wer:.0f}%")


def masks_within(line, plan, start, end):
    """The mask, or None, of each word whose middle is between two times."""
    return [
        mask
        for word, mask in zip(line.words, plan.masks[0], strict=True)
        if not is_punctuation(word.text) and start <= (word.start + word.end) / 2 <= end
    ]


def count_item(counts, *groups, is_left):
    for group in groups:
        counts[group, "items"] += 1
        counts[group, "left"] += int(is_left)


def report(counts, unit):
    for group in sorted({key[0] for key in counts if isinstance(key, tuple)}):
        left, items = counts[group, "left"], counts[group, "items"]
        low, high = binomtest(left, items).proportion_ci(method="wilson")
        print(f"{group}: {left} of {items} items left ({left / items:.1%}, {low:.0%} to {high:.0%})")
    kept, others = counts["kept"], counts["others"]
    print(f"{kept:.0f} of {others:.0f} {unit} are kept ({kept / others:.1%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--speech", action="store_true", help="say the sentences with espeak-ng")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth sentence")
    parser.add_argument("--asr", help="the recogniser for --speech, as for `speechner decode`")
    parser.add_argument(
        "--heard", type=Path, metavar="FILE", help="keeps what --speech decodes, for later runs"
    )
    parser.add_argument("--presidio", metavar="PYTHON", help="score Presidio, installed for this Python")
    arguments = parser.parse_args()
    lines = list(sentences(arguments.split))[:: arguments.every]
    show = arguments.split == "dev"
    if arguments.speech:
        on_speech(speechner.load(asr=arguments.asr), lines, show, arguments.heard)
    elif arguments.presidio:
        on_text(lines, presidio_masks(arguments.presidio, lines), show=False)
    else:
        on_text(lines, our_masks(speechner.load(), lines), show)


if __name__ == "__main__":
    main()
