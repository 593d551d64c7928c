"""The tones and sentences that the stored files were made from. Any change here invalidates them."""

import json
import os
import wave
from itertools import product

import numpy as np

# Stands for the folder that the files are in, wherever the release wrote an absolute path.
ROOT = "@ROOT@"
RATE = 16000
_MODIFIED = 1_700_000_000
_PITCHES = dict(zip("abcoentwg", (300, 1900, 4600, 600, 1400, 3400, 950, 2550, 6000), strict=True))

CLIPS = {"name": "b a c", "zip": "two one", "plain": "go"}
_FRAMES = [
    "la <org.adm> <kind> mairie </kind> de {town} </org.adm> ferme",
    "il pleut sur {town} ce matin",
    "<pers.ind> <name.first> Lina </name.first> </pers.ind> quitte {town}",
]
SENTENCES = [
    frame.format(town=f"<loc.adm.town> <name> {town} </name> </loc.adm.town>")
    for frame, town in product(_FRAMES, ["Brest", "Lille", "Le Mans", "Caen"])
]
TEXTS = ["la mairie de Le Mans ferme", "il pleut sur Caen ce matin", "Lina quitte Brest"]


def untouched(path):
    """Gives a file the modification time that the release saw."""
    os.utime(path, (_MODIFIED, _MODIFIED))


def write_clip(path, text, volume=0.3):
    """Each letter is a pitch, and a pause follows each word."""
    pause, seconds = np.zeros(1280), np.arange(1920) / RATE
    parts = [pause]
    for word in text.split():
        parts += [*(np.sin(2 * np.pi * _PITCHES[letter] * seconds) for letter in word), pause]
    samples = np.concatenate(parts)
    samples = volume * (samples + np.random.RandomState(len(samples)).normal(0, 0.01, len(samples)))
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    untouched(path)


def _write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    untouched(path)


def write_inputs(root):
    """Writes `corpus/` to train acoustic models, `sentences.jsonl` to train taggers, and `clips/`."""
    names = [" ".join(letters) for size in (2, 3) for letters in product("abc", repeat=size)]
    numbers = [" ".join(digits) for size in (2, 3) for digits in product(("one", "two"), repeat=size)]
    lines = [(text, f"<pers.ind> <name.last> {text} </name.last> </pers.ind>") for text in names]
    lines += [(text, f"<loc.add.phys> <zip-code> {text} </zip-code> </loc.add.phys>") for text in numbers] * 2
    lines += [("go", "go")] * 12
    records = []
    for number, (text, tagged) in enumerate(lines):
        write_clip(root / f"corpus/audio/{number}.wav", text)
        records.append({"audio_filepath": f"audio/{number}.wav", "tagged": tagged, "language": "en"})
    for split, chosen in {"train": records, "dev": records[::9], "test": records[4::12]}.items():
        _write_lines(root / f"corpus/{split}.jsonl", chosen)
    _write_lines(root / "sentences.jsonl", [{"tagged": line, "language": "fr"} for line in SENTENCES * 8])
    for name, text in CLIPS.items():
        write_clip(root / f"clips/{name}.wav", text)


def essentials(result):
    """The words, times and trees of a result in JSON."""

    def tree(node):
        return [node["label"], node["span"], node.get("start"), node.get("end"), *map(tree, node["children"])]

    return {
        "tagged": result["tagged"],
        "words": [[word["word"], word.get("start"), word.get("end")] for word in result["words"]],
        "entities": list(map(tree, result["entities"])),
    }
