"""Whatever the transcript shows as masked is silent in the audio, or a warning names it."""

import random
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from speech import write_wav

from speechner.annotation.tokens import retokenise
from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.export.files import write_results

RATE = 2000
NAMES = ["Li", "Morvan", "Kerbrat", "Anaïs"]
OTHERS = ["a", "vu", "hier", "demain", "rencontre", "probablement"]
# The right answer after each of these is known exactly, so a warning does not excuse a name that is heard.
RECOVERABLE = ["none", "segments", "unmarked segments", "frames"]
FAULTS = [*RECOVERABLE, "missing", "empty", "reversed", "swapped", "relative to the line"]


def spoken(rng, start):
    """Words with the times at which they are truly said. The first is a name."""
    words, clock = [], start
    for text in [rng.choice(NAMES), *rng.choices(NAMES + 2 * OTHERS, k=rng.randint(2, 9))]:
        clock += rng.choice([0, 0, 0.04, 0.5])
        words.append(Word(text, round(clock, 3), round(clock := clock + rng.uniform(0.3, 0.7), 3)))
    return words


def reported(rng, words, fault, offset):
    """The same words, as a faulty result gives them."""
    if fault.endswith("segments"):
        cut = rng.randrange(1, len(words))
        parts = [
            (" ".join(w.text for w in own), own[0].start, own[-1].end) for own in (words[:cut], words[cut:])
        ]
        pieces = [Word(text, start, end, guessed=True, within=(start, end)) for text, start, end in parts]
        shared = retokenise(pieces)
        return shared if fault == "segments" else [replace(w, guessed=False, within=None) for w in shared]
    if fault == "frames":
        late = [(w, rng.uniform(0, 0.16), rng.uniform(0, 0.14)) for w in words]
        return [replace(w, start=w.start + a, end=w.end - b) for w, a, b in late]
    if fault == "relative to the line":
        return [replace(w, start=w.start - offset, end=w.end - offset) for w in words]
    words = list(words)
    for at in rng.sample(range(len(words) - 1), 2) if fault != "none" else ():
        word, after = words[at : at + 2]
        if fault == "swapped":
            words[at : at + 2] = replace(after, text=word.text), replace(word, text=after.text)
            break
        start, end = {"missing": (None, None), "empty": (word.end,) * 2, "reversed": (word.end, word.start)}[
            fault
        ]
        words[at] = replace(word, start=start, end=end)
    return words


@pytest.mark.parametrize("fault", FAULTS)
def test_what_is_shown_as_masked_is_silent_or_named(cli, fault, tmp_path):
    audio = write_wav(tmp_path / "a.wav", np.full(16 * RATE, 0.5), RATE)
    for seed in range(24):
        rng = random.Random(f"{fault} {seed}")
        offset = 2.0 if fault == "relative to the line" else rng.choice([0.0, 2.0])
        truth = spoken(rng, offset + rng.uniform(0, 1))
        tagged = [
            at for at, word in enumerate(truth) if word.text in NAMES and (not at or rng.random() < 0.5)
        ]
        words = tuple(reported(rng, truth, fault, offset))
        transcript = Transcript(words, tuple(Entity("pers.ind", at, at + 1) for at in tagged))
        recogniser = "parakeet" if fault == "frames" else None
        line = Utterance("u", transcript, audio, offset, 16 - offset, recogniser=recogniser)
        # Tiers keep neither the recogniser's name nor times that lie before their line.
        in_tiers = fault not in ("frames", "relative to the line")
        result = tmp_path / f"{seed}{rng.choice(['.jsonl', '.TextGrid', '.eaf']) if in_tiers else '.jsonl'}"
        write_results([line], result)
        output, is_refused = tmp_path / f"{seed}.out.wav", fault == "relative to the line"
        run = cli("redact", audio, "--result", result, "--output", output, status=int(is_refused))
        if is_refused:
            assert not output.exists() and not run.stdout
            continue
        samples, _ = soundfile.read(output)
        masked = {truth[at].text for at in tagged}
        assert masked.isdisjoint(run.stdout.split()), (seed, run.stdout)
        for word in (word for word in truth if word.text in masked):
            is_silent = not samples[round(word.start * RATE) : round(word.end * RATE)].any()
            is_named = any(
                word.text in text for text in run.stderr.splitlines() if text.startswith("warning")
            )
            assert is_silent or (is_named and fault not in RECOVERABLE), (seed, word, run.stderr)
