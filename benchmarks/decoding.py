"""Time, memory and accuracy of `speechner decode`, beside Whisper alone in the same run.

Each system runs in a process of its own, start-up included. Run it on a quiet machine.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

import speechner
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.corpora.audio_inputs import gather_audio

PEER = "large-v3-turbo"


def joined(source, path, minutes):
    """Write the recordings back to back until they fill `minutes`."""
    clips = [read_samples(line.audio, line.offset, line.duration) for line in gather_audio([source])[0]]
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
        for samples in itertools.cycle(clips):
            if file.frames >= minutes * 60 * SAMPLE_RATE:
                break
            file.write(np.clip(samples, -1, 1))
    return path


def measured(source, asr, output, model=None):
    """The seconds and peak gigabytes of one command. Its models are fetched and converted beforehand."""
    speechner.load(model, asr=asr).prepare()
    command = ["-m", "speechner", "--quiet", "decode", source, "--device", "cpu", "--output", output]
    command += ["--model", model] if model else []
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, command), *(["--asr", asr] if asr else [])])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"decoding with {asr or 'the default'} failed")
    results = speechner.read_manifest(output)
    return {
        "audio_seconds": round(sum(line.duration for line in results)),
        "processor_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "elapsed_seconds": round(time.perf_counter() - started, 1),
        "gigabytes": round(usage.ru_maxrss * 1024 / 1e9, 2),
        "heard_by_whisper": sum("whisper" in line.recogniser for line in results),
    }


def accuracy(reference, found, language):
    score = speechner.score(reference, found, language=language).to_dict()
    return {name: score.get(name) for name in ("wer", "wer_interval", "ser", "ser_interval", "slots")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a manifest with references, or a folder of recordings")
    parser.add_argument("--asr", help="another recogniser than the default")
    parser.add_argument("--language", default="fr", help="that of the references; decoding is not told it")
    parser.add_argument("--minutes", type=float, help="join and repeat the recordings to fill this long")
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--keep", type=Path, help="write the results in this folder")
    arguments = parser.parse_args()
    systems = {"speechner": arguments.asr} | ({} if arguments.no_peer else {"whisper": PEER})
    with tempfile.TemporaryDirectory() as scratch:
        source = arguments.source
        if arguments.minutes:
            source = joined(source, Path(scratch) / "joined.wav", arguments.minutes)
        found = {name: (arguments.keep or Path(scratch)) / f"{name}.jsonl" for name in systems}
        report = {name: measured(source, asr, found[name]) for name, asr in systems.items()}
        for name in systems if source.suffix == ".jsonl" else ():
            report[name] |= accuracy(source, found[name], arguments.language)
        if not arguments.no_peer:
            for time_kind in ("processor", "elapsed"):
                ours, peer = (report[name][f"{time_kind}_seconds"] for name in systems)
                report[f"times_as_fast_{time_kind}"] = round(peer / ours, 1)
            report["words_different"] = accuracy(found["whisper"], found["speechner"], arguments.language)[
                "wer"
            ]
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
