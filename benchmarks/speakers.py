"""Accuracy, time and memory of diarisation, beside senko.

    conversations   voices found, and words given to the wrong one, in conversations built from read speech
    meetings        the diarisation error rate on real meetings and a call, by pyannote.metrics
    growth          processor time and peak memory, from ten minutes to three hours
    cost            the time that diarisation adds to decoding

The recogniser's words are kept in the workdir, so only the first run decodes.
"""

import argparse
import json
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import soundfile
from scipy.optimize import linear_sum_assignment
from speakers_conversations import write_conversations

import speechner
from speechner.annotation.transcript import concatenate
from speechner.annotation.turns import Turn, turns_of
from speechner.audio.reading import SAMPLE_RATE, Recording, duration_of, read_samples
from speechner.corpora.rttm import read_rttm
from speechner.speakers.diariser import Diariser
from speechner.speakers.words import spoken_words

# Thresholds were set on these excerpts of AMI, and not on the others.
DEVELOPMENT = ("trn03", "trn05", "trn07", "trn09")
SENKO = """
import json, sys, senko
from soundfile import read
diariser = senko.Diarizer(device="cpu", warmup=False)
diariser.logical_cores = 1
results = [diariser.diarize_samples(read(path, dtype="float32")[0]) or {} for path in sys.argv[1:]]
turns = lambda segments: [(float(item["start"]), float(item["end"]), item["speaker"]) for item in segments]
kinds = "merged", "raw"
print(json.dumps({kind: [turns(result.get(f"{kind}_segments", [])) for result in results] for kind in kinds}))
"""


def heard(paths, options, language="en"):
    """The transcript of each file, without speakers."""
    stored = {path: options.workdir / f"{path.stem}.{Path(options.asr).name}.jsonl" for path in paths}
    if missing := [path for path in paths if not stored[path].exists()]:
        system = speechner.load(asr=options.asr, language=language)
        for path, result in zip(missing, system.decode_all(missing), strict=True):
            speechner.write_manifest(stored[path], [result])
    return [speechner.read_manifest(stored[path])[0].transcript for path in paths]


def diarised(transcripts, paths, options, counts=None):
    encoder = Diariser(model=options.speaker_model).encoder
    return [
        Diariser(count, encoder).annotate([transcript], [Recording(path)])[0]
        for transcript, path, count in zip(transcripts, paths, counts or [None] * len(paths), strict=True)
    ]


def senko_turns(paths, options):
    """Its turns as it shows them, with short ones dropped and gaps filled, and as it finds them."""
    output = subprocess.run([options.senko, "-c", SENKO, *paths], check=True, stdout=subprocess.PIPE).stdout
    return {
        f"senko, {kind}": [[Turn(*turn) for turn in turns] for turns in results]
        for kind, results in json.loads(output.splitlines()[-1]).items()
    }


def count_of(turns):
    return len({turn.speaker for turn in turns})


def wrong_words(transcript, truth):
    """The words whose speaker is wrong under the best pairing of labels, and all the words."""
    labels = [
        [str(side.words[word.first].speaker) for word in spoken_words(truth)] for side in (transcript, truth)
    ]
    found, true = (np.unique(side, return_inverse=True)[1] for side in labels)
    table = np.zeros((found.max() + 1, true.max() + 1), int)
    np.add.at(table, (found, true), 1)
    return len(found) - table[linear_sum_assignment(-table)].sum(), len(found)


def built(options):
    folder = options.data / "speakers" / options.voices
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".flac", ".opus", ".wav"))
    clips = dict(zip(paths, heard(paths, options), strict=True))
    return write_conversations(clips, options.workdir, options.rounds)


def unlabelled(transcript):
    return replace(transcript, words=tuple(replace(word, speaker=None) for word in transcript.words))


def conversations(options):
    truth = built(options)
    paths, counts = list(truth), [count_of(transcript.words) for transcript in truth.values()]
    words = list(map(unlabelled, truth.values()))
    results = diarised(words, paths, options)
    errors = np.array(list(map(wrong_words, results, truth.values())))
    found = np.array([count_of(turns_of(result)) for result in results])
    print(f"{sum(map(duration_of, paths)) / 60:.0f} minutes in {len(paths)} conversations")
    print("| Voices | Speakers found | Words given to the wrong speaker | Worst |\n|---|---|---|---|")
    for count in [*sorted(set(counts)), "all"]:
        rows = [index for index, own in enumerate(counts) if count in (own, "all")]
        right = f"right in {sum(found == counts)} of {len(counts)}"
        shown = right if count == "all" else ", ".join(map(str, found[rows]))
        (wrong, total), worst = errors[rows].sum(axis=0), max(errors[rows, 0] / errors[rows, 1])
        print(f"| {count} | {shown} | {wrong} of {total} ({wrong / total:.1%}) | {worst:.1%} |")


def error_rate(references, hypotheses, paths, **settings):
    """The rate, then its missed, false and confused parts, in per cent."""
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate

    def annotation(turns):
        result = Annotation()
        for track, turn in enumerate(turns):
            result[Segment(turn.start, turn.end), track] = turn.speaker
        return result

    metric = DiarizationErrorRate(**settings)
    for reference, hypothesis, path in zip(references, hypotheses, paths, strict=True):
        metric(annotation(reference), annotation(hypothesis), uem=Timeline([Segment(0, duration_of(path))]))
    parts = [
        100 * metric[part] / metric["total"] for part in ("missed detection", "false alarm", "confusion")
    ]
    return sum(parts), *parts


def overlap_share(references):
    """The per cent of speech that is missed by any system that gives one speaker at a time."""
    talking = np.zeros(
        (len(references), 100 * int(max(turn.end for turns in references for turn in turns) + 1))
    )
    for row, turns in zip(talking, references, strict=True):
        for turn in turns:
            row[round(100 * turn.start) : round(100 * turn.end)] += 1
    return 100 * np.maximum(talking - 1, 0).sum() / talking.sum()


def meetings(options):
    ami = sorted((options.data / "speakers/ami").glob("*.flac"))
    sets = {
        "AMI, development": [path for path in ami if path.stem in DEVELOPMENT],
        "AMI, test": [path for path in ami if path.stem not in DEVELOPMENT],
        "call": [options.data / "speakers/call/sample.flac"],
    }
    paths = [path for members in sets.values() for path in members]
    truth = {path: read_rttm(path.with_suffix(".rttm"))[path.stem] for path in paths}
    words, counts = heard(paths, options), [count_of(turns) for turns in truth.values()]
    systems = {
        "auto": list(map(turns_of, diarised(words, paths, options))),
        "N": list(map(turns_of, diarised(words, paths, options, counts))),
    }
    if options.senko:
        systems |= senko_turns(paths, options)
    print("| Set | System | Speakers found | DER | Missed | False | Confused | DER without overlap |")
    print("|---" * 8 + "|")
    for title, members in sets.items():
        references = [truth[path] for path in members]
        true_counts = ", ".join(str(count_of(turns)) for turns in references)
        print(f"| {title} | reference | {true_counts} | | {overlap_share(references):.1f} in overlap | | | |")
        for name, results in systems.items():
            own = [results[paths.index(path)] for path in members]
            rates = (
                *error_rate(references, own, members),
                error_rate(references, own, members, skip_overlap=True)[0],
            )
            found = ", ".join(str(count_of(turns)) for turns in own)
            print(f"| {title} | {name} | {found} |", " | ".join(f"{rate:.1f}" for rate in rates), "|")
    radio = [options.data / "spontaneous-fr/frint980428.wav"]
    (result,) = diarised(heard(radio, options, "fr"), radio, options)
    print(f"\n{radio[0].name}: {count_of(turns_of(result))} speakers")
    print(*(f"{turn.start:.1f}-{turn.end:.1f} {turn.speaker}" for turn in turns_of(result)), sep=", ")


def measured(transcript, path, options):
    """Runs in a fresh process, whose peak memory is then that of this recording alone."""
    started = time.process_time()
    (result,) = diarised([transcript], [path], options)
    seconds = time.process_time() - started
    status = Path("/proc/self/status").read_text()
    return result, seconds, int(status.split("VmHWM:")[1].split()[0]) / 1024


def growth(options):
    """The conversations are played over and over, in a new order each time."""
    clips = list(built(options).items())
    path, random = options.workdir / "long.wav", np.random.default_rng(0)
    print("| Minutes | Processor seconds | Peak MB | Speakers found | Wrong words |\n|---|---|---|---|---|")
    for minutes in options.minutes:
        parts, order = [], []
        with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
            while (now := file.frames / SAMPLE_RATE) < 60 * minutes:
                order = order or random.permutation(len(clips)).tolist()
                source, transcript = clips[order.pop()]
                file.write(read_samples(source))
                parts.append(transcript.shifted(now))
        truth = concatenate(parts)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            result, seconds, peak = pool.submit(measured, unlabelled(truth), path, options).result()
        wrong, total = wrong_words(result, truth)
        found = f"{count_of(turns_of(result))} of {count_of(truth.words)}"
        print(f"| {now / 60:.0f} | {seconds:.0f} | {peak:.0f} | {found} | {wrong / total:.1%} |", flush=True)
    path.unlink()


def cost(options):
    """On the meetings, which are dense speech. Loading the models is left out of both times."""
    paths = sorted((options.data / "speakers/ami").glob("*.flac"))
    system, diariser = speechner.load(asr=options.asr, language="en"), Diariser(model=options.speaker_model)
    diariser.annotate([system.decode(paths[0], duration=8).transcript], [Recording(paths[0])])
    clocks = [(time.perf_counter(), time.process_time())]
    transcripts = [result.transcript for result in system.decode_all(paths)]
    clocks.append((time.perf_counter(), time.process_time()))
    diariser.annotate(transcripts, [Recording(path) for path in paths])
    clocks.append((time.perf_counter(), time.process_time()))
    print(f"{sum(map(duration_of, paths)):.0f} s of audio, with {options.asr}")
    for name, (decoding, added) in zip(("elapsed", "processor"), np.diff(clocks, axis=0).T, strict=True):
        print(
            f"{name}: decoding {decoding:.1f} s, diarisation {added:.1f} s, which adds {added / decoding:.1%}"
        )


def main():
    parts = {part.__name__: part for part in (conversations, meetings, growth, cost)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--workdir", type=Path, default=Path("exp/speakers"))
    parser.add_argument("--asr", default="parakeet")
    parser.add_argument("--speaker-model")
    parser.add_argument("--senko", metavar="PYTHON", help="the Python of an environment that has senko")
    parser.add_argument("--voices", default="librispeech-5", help="librispeech-120 serves to set thresholds")
    parser.add_argument("--rounds", type=int, default=6, help="conversations for each number of voices")
    parser.add_argument("--minutes", type=int, nargs="+", default=[10, 60, 180])
    options = parser.parse_args()
    options.workdir.mkdir(parents=True, exist_ok=True)
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
