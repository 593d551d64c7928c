"""Time and memory of `speechner decode` on one long recording, beside batched faster-whisper alone.

The recording joins the clips of a manifest. Each system runs in a process of its own, start-up included.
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
from speechner.annotation.transcript import concatenate
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.cores import available_cores

PEER = """
import sys
from faster_whisper import BatchedInferencePipeline, WhisperModel
model = WhisperModel(sys.argv[1], device="cpu", compute_type="int8", cpu_threads=int(sys.argv[3]))
segments, _ = BatchedInferencePipeline(model).transcribe(sys.argv[2], language="fr", word_timestamps=True)
print(" ".join(segment.text for segment in segments))
"""


def join(lines, path, minutes):
    """Write the clips back to back, once or to fill `minutes`. Gives the reference and the seconds."""
    clips = [(line.transcript, read_samples(line.audio, line.offset)) for line in lines]
    parts = []
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
        for transcript, samples in itertools.cycle(clips) if minutes else clips:
            if minutes and file.frames >= minutes * 60 * SAMPLE_RATE:
                break
            file.write(np.clip(samples, -1, 1))
            parts.append(transcript)
        return concatenate(parts), file.frames / SAMPLE_RATE


def measured(*arguments):
    """The standard output, seconds and peak gigabytes of a Python command."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments[:3]} failed")
    return output, {
        "seconds": round(time.perf_counter() - started, 1),
        "gigabytes": round(usage.ru_maxrss * 1024 / 1e9, 2),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--asr", default="large-v3-turbo")
    parser.add_argument("--minutes", type=float, help="repeat the clips to fill this long")
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--keep", type=Path, help="write the result here")
    arguments = parser.parse_args()
    weights, _ = speechner.load(asr=arguments.asr).prepare()
    with tempfile.TemporaryDirectory() as folder:
        audio, found = Path(folder) / "joined.wav", arguments.keep or Path(folder) / "found.jsonl"
        reference, seconds = join(speechner.read_manifest(arguments.manifest), audio, arguments.minutes)
        options = [
            "--asr",
            arguments.asr,
            "--language",
            "fr",
            "--device",
            "cpu",
            "--format",
            "json",
            "--output",
            found,
        ]
        _, ours = measured("-m", "speechner", "decode", audio, *options)
        score = speechner.score({"joined": reference}, found)
        report = {"audio_seconds": round(seconds), "speechner": ours | {"wer": score.wer, "ser": score.ser}}
        if not arguments.no_peer:
            text, peer = measured("-c", PEER, weights, audio, available_cores())
            report["faster_whisper"] = peer | {
                "wer": speechner.score({"joined": reference}, {"joined": text}).wer
            }
            report["time_ratio"] = round(ours["seconds"] / peer["seconds"], 2)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
