"""What a list of names gains and costs, and how often two true spellings are wrongly made one.

`lists` decodes a tagged manifest with no list, with its own names, and with towns that are not said.
`mentions` runs on correct text, where any change is an error.
"""

import argparse
import csv
import hashlib
import json
import random
import re
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import speechner
from speechner.annotation.tokens import tokenise
from speechner.recognisers.catalogue import open_recogniser
from speechner.recognisers.recognition import Request
from speechner.recognisers.spelling.mentions import with_one_spelling


def names_of(transcript, entities):
    """Each person's name without a title, and the name of each other entity that has a capital."""
    for entity in entities:
        parts = [child for child in entity.children if child.label in ("name.first", "name.last")]
        if parts:
            yield transcript.text_of(replace(entity, first=parts[0].first, stop=parts[-1].stop))
        elif entity.children:
            yield from names_of(transcript, entity.children)
        elif re.match("name|pers|loc|org|prod", entity.label) and transcript.text_of(entity)[0].isupper():
            yield transcript.text_of(entity)


def towns(path, count, said):
    with path.open(encoding="utf-8", newline="") as file:
        names = sorted({row["LIBELLE"] for row in csv.DictReader(file)})
    return random.Random(0).sample([name for name in names if name not in said], count)


def count(name, text):
    return len(re.findall(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)) if name in text else 0


def encode_once(network, known):
    """Parakeet's frames do not depend on the list, so only the first run pays for them."""
    encode = network.encode

    def cached(features):
        keys = [hashlib.sha256(each.tobytes()).digest() for each in features]
        if not all(key in known for key in keys):
            known.update(zip(keys, encode(features), strict=True))
        return [known[key] for key in keys]

    network.encode = cached
    return network


def lists(arguments):
    lines = speechner.read_manifest(arguments.manifest)
    said = {line.id: Counter(names_of(line.transcript, line.transcript.entities)) for line in lines}
    own = sorted({name for names in said.values() for name in names})
    others = towns(arguments.towns, arguments.distractors, " ".join(line.text for line in lines))
    network, unlisted = None, {}
    conditions = {"warm-up": [], "none": [], "own": own, "own+towns": others + own, "towns": others}
    for condition, hints in conditions.items():
        recogniser = open_recogniser(arguments.asr, device="cpu", language=arguments.language, hints=hints)
        network = network or (
            encode_once(recogniser._network, {}) if arguments.asr == "parakeet" else recogniser._network
        )
        recogniser._network = network
        if condition == "warm-up" and arguments.asr != "parakeet":
            continue
        started = time.process_time()
        results = recogniser.recognise(map(Request.of, lines))
        heard = {line.id: result.transcript for line, result in zip(lines, results, strict=True)}
        seconds = time.process_time() - started
        texts = {id_: transcript.text for id_, transcript in heard.items()}
        unlisted = unlisted or texts
        false = [
            name
            for line in lines
            for name in hints
            if count(name, texts[line.id]) > max(count(name, line.text), count(name, unlisted[line.id]))
        ]
        report = {
            "list": condition,
            "size": len(hints),
            "said": sum(names.total() for names in said.values()),
            "right": sum(min(n, count(name, texts[id_])) for id_ in said for name, n in said[id_].items()),
            "false": false,
            "wer": round(speechner.score(lines, heard, language=arguments.language).wer, 2),
            "processor_seconds": round(seconds, 1),
        }
        print(json.dumps(report, ensure_ascii=False), flush=True)


def mentions(arguments):
    changes, capitalised = Counter(), 0
    for path in arguments.texts:
        words = [replace(word, confidence=arguments.confidence) for word in tokenise(path.read_text("utf-8"))]
        capitalised += sum(word.text[0].isupper() for word in words)
        pairs = zip(words, with_one_spelling(words, arguments.language), strict=True)
        changes.update(f"{old.text}>{new.text}" for old, new in pairs if old != new)
    report = {"capitalised": capitalised, "changed": changes.total(), "changes": dict(changes)}
    print(json.dumps(report, ensure_ascii=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", default="fr")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("lists")
    command.add_argument("manifest", type=Path)
    command.add_argument("towns", type=Path, help="INSEE's communes.csv")
    command.add_argument("--distractors", type=int, default=5000)
    command.add_argument("--asr", default="parakeet", help="parakeet, or a Whisper model")
    command.set_defaults(run=lists)
    command = commands.add_parser("mentions")
    command.add_argument("texts", type=Path, nargs="+", help="each file counts as one recording")
    command.add_argument("--confidence", type=float, default=0.5, help="given to every word")
    command.set_defaults(run=mentions)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
