"""Conversations built from clips of read speech, whose words and speakers are therefore known.

Each clip is decoded once and cut between words, mostly inside a sentence. So punctuation rarely gives a
change of speaker away, and two changes in five have no pause either.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import soundfile

from speechner.annotation.transcript import Transcript, concatenate
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.speakers.words import spoken_words

TURN_SECONDS = (1.5, 3, 5, 8, 12)
PAUSE_SECONDS = (0, 0, 0.15, 0.3, 0.6)
SECONDS_PER_VOICE = (10, 20, 40)


def write_conversations(clips, folder, rounds):
    """Write `rounds` conversations for each number of voices from one to five.

    `clips` maps each file, whose name starts with its speaker, to its transcript. The result maps each
    conversation's file to its words, with their true speakers.
    """
    voices = defaultdict(list)
    for path, transcript in clips.items():
        voices[path.name.split("-")[0]].append((path, transcript))
    conversations = {}
    for number in range(5 * rounds):
        random = np.random.default_rng(number)
        speakers = random.choice(sorted(voices), 1 + number % 5, replace=False).tolist()
        turns = {name: list(_turns(voices[name], random)) for name in speakers}
        path = folder / f"conversation-{number:02}.wav"
        samples, conversations[path] = _interleaved(turns, random)
        soundfile.write(path, samples, SAMPLE_RATE)
    return conversations


def _turns(clips, random):
    """The samples and words of one voice's turns. All voices are brought to one level."""
    left = random.choice(SECONDS_PER_VOICE)
    for index in random.permutation(len(clips)):
        path, transcript = clips[index]
        samples, words = read_samples(path), spoken_words(transcript)
        while words and left > 0:
            start, limit = words[0].start, words[0].start + random.choice(TURN_SECONDS)
            turn = [word for word in words if word.start < limit or words[-1].end < limit + 1]
            piece = samples[round(start * SAMPLE_RATE) : round(turn[-1].end * SAMPLE_RATE)]
            yield (
                piece * 0.05 / samples.std(),
                transcript.sliced(turn[0].first, turn[-1].stop).shifted(-start),
            )
            words, left = words[len(turn) :], left - len(piece) / SAMPLE_RATE


def _interleaved(turns, random):
    sounds, parts, speaker = [], [], None
    while any(turns.values()):
        speaker = str(random.choice([name for name in turns if turns[name] and name != speaker] or [speaker]))
        samples, transcript = turns[speaker].pop(0)
        words = tuple(replace(word, speaker=speaker) for word in transcript.words)
        parts.append(Transcript(words).shifted(sum(map(len, sounds)) / SAMPLE_RATE))
        sounds += [samples, np.zeros(int(random.choice(PAUSE_SECONDS) * SAMPLE_RATE))]
    return np.clip(np.concatenate(sounds), -1, 1), concatenate(parts)
