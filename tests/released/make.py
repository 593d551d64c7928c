"""Makes `stored/` with version 0.1.0, which must be the speechner that Python imports. See README.md."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import tokenizers
import torch
import transformers
from click.testing import CliRunner
from inputs import CLIPS, ROOT, TEXTS, essentials, write_inputs
from speechner.acoustic.checkpoint import RunState

from speechner.cli import main
from speechner.storage import digests
from speechner.tagging.catalogue import SLOT_TAGGERS

STORED = Path(__file__).resolve().with_name("stored")
LOWEST_CONFIDENCE = 0.5

ACOUSTIC = [
    "--device=cpu",
    "--set=features={mel_bands=24, padding_seconds=0.2}",
    "--set=network={channels=4, layers=1, width=32, dropout=0.05, strides=[[2, 2], [2, 2]]}",
    "--set=augment={speed=0.03, frequency_masks=0, time_mask_seconds=0.02}",
    "--set=training={epochs=24, batch_seconds=5.0, learning_rate=0.015, precision='float32'}",
]
_LOOP = "precision='float32', epochs=12"
TAGGER = [
    "--device=cpu",
    "--set=bilstm={width=12, word_size=12, character_size=4, filters=4, tag_size=4, dropout=0.05}",
    f"--set=bilstm.training={{{_LOOP}, batch_words=32, learning_rate=0.02}}",
    "--set=window={words=5, embedding=8, hidden=16, dropout=0.05}",
    f"--set=window.training={{{_LOOP}, batch_words=64, learning_rate=0.03}}",
    "--set=boosting={iterations=40, sample=128}",
    "--set=transformer={encoder='encoders/xlm-roberta', restyle=false, rank=4, head_width=32}",
    "--set=transformer.training={precision='float32', epochs=24, batch_subwords=128, learning_rate=0.01}",
]
TRAIN_ACOUSTIC = ["train", "acoustic", "corpus/train.jsonl", "--dev=corpus/dev.jsonl", "--jobs=1", *ACOUSTIC]
TRAIN_TAGGER = ["train", "tagger", "sentences.jsonl", "--dev=sentences.jsonl", *TAGGER]
DECODE = ["decode", *(f"clips/{name}.wav" for name in CLIPS), "--format=json", "--device=cpu", "--jobs=1"]
TAG = ["tag", "--format=json", "--device=cpu"]

# What was hashed for each fingerprint, in order.
hashed = {}


class RecordedHash:
    def __init__(self):
        self.data = b""

    def update(self, data):
        self.data += data

    def hexdigest(self):
        digest = hashlib.sha256(self.data).hexdigest()
        hashed[digest[:16]] = self.data.decode()
        return digest


def run(*arguments, status=0):
    print(*arguments[:2], arguments[-1], file=sys.stderr)
    result = CliRunner().invoke(main, arguments, input="\n".join(TEXTS), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def confidences(nodes):
    for node in nodes:
        yield node.get("confidence", 1)
        yield from confidences(node.get("children", ()))


def outputs(command, model):
    results = [json.loads(line) for line in run(*command, f"--model={model}").splitlines()]
    lowest = min(confidences(node for result in results for node in result["words"] + result["entities"]))
    print(f"  {lowest:.2f}", [result["tagged"] for result in results], file=sys.stderr)
    assert lowest >= LOWEST_CONFIDENCE, f"{model} is too unsure to give the same on every processor"
    return list(map(essentials, results))


def make_encoders():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    convolutions = {"conv_dim": [32] * 2, "conv_stride": [80, 4], "conv_kernel": [160, 4]}
    noise = ("hidden_dropout", "activation_dropout", "attention_dropout", "layerdrop", "mask_time_prob")
    config = transformers.Wav2Vec2Config(
        **sizes, **convolutions, **dict.fromkeys(noise, 0.0), num_conv_pos_embeddings=4
    )
    transformers.Wav2Vec2Model(config).save_pretrained("encoders/wav2vec2")
    tokenizer = tokenizers.SentencePieceBPETokenizer()
    tokenizer.train_from_iterator([*TEXTS, "Lille"] * 2, special_tokens=["<s>", "<pad>", "</s>", "<unk>"])
    config = transformers.XLMRobertaConfig(
        vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=132, **sizes
    )
    transformers.XLMRobertaModel(config).save_pretrained("encoders/xlm-roberta")
    tokenizer.save("encoders/xlm-roberta/tokenizer.json")


def make_workdir():
    options = ["--set=lms=['3gram']", "--set=tune=false", "--jobs=1", *ACOUSTIC]
    run("recipe", "custom", "--corpus=corpus", *options, "--workdir=workdir")
    # The stages' records say what is current. Without checkpoints, one that ran again would train afresh.
    for name in ("training", "plots"):
        shutil.rmtree(f"workdir/{name}")
    return sorted(path.as_posix() for path in Path("workdir/models").iterdir())


def make_recognisers():
    kinds = {
        "subwords": ["--set=subwords=28"],
        "frozen-encoder": ["--encoder=encoders/wav2vec2", "--set=encoder.stride=2"],
        "tuned-encoder": ["--encoder=encoders/wav2vec2", "--set=encoder={frozen=false, stride=2}"],
    }
    for name, options in kinds.items():
        run(*TRAIN_ACOUSTIC, *options, "--set=training.epochs=48", f"--output=models/{name}")
    return [f"models/{name}" for name in kinds]


def make_taggers():
    Path("classes.txt").write_text("town Brest\ntown Caen\ntown Le Mans\ntown Lille\n")
    rows = [("Lina", "PROPN"), ("quitte", "VERB"), ("la", "DET"), ("mairie", "NOUN")]
    lines = (f"{at}\t{word}\t_\t{tag}\t_\t_\t0\t_\t_\t_\n" for at, (word, tag) in enumerate(rows, 1))
    Path("treebank.conllu").write_text(("".join(lines) + "\n") * 8)
    names = ["binary-crf", "1pass-crf", "3pass-crf", "3pass-bilstm-crf", "3pass-transformer", *SLOT_TAGGERS]
    extras = {"3pass-crf": ["--treebank=treebank.conllu", "--set=word_classes=classes.txt"]}
    for name in names:
        run(*TRAIN_TAGGER, f"--tagger={name}", *extras.get(name, ()), f"--output=models/{name}")
    return [f"models/{name}" for name in names]


def make_checkpoint(name, command, use, epoch):
    """Stops a training in the middle of an epoch, and records what the release makes of it from there."""
    command = [*command, f"--output=interrupted/{name}"]
    save = RunState.save

    def save_and_stop(state):
        save(state)
        if (state.position.epoch, state.position.step) == (epoch, 2):
            raise KeyboardInterrupt

    table = "training" if use is DECODE else "transformer.training"
    with patch.object(RunState, "save", save_and_stop), suppress(AssertionError):
        run(*command, f"--set={table}.checkpoint_minutes=0")
    checkpoints = Path(f"interrupted/{name}.training")
    shutil.copytree(checkpoints, "aside")
    run(*command)
    results = outputs(use, f"interrupted/{name}")
    shutil.rmtree(checkpoints)
    shutil.rmtree(f"interrupted/{name}")
    Path("aside").rename(checkpoints)
    return {"command": command, "epochs": epoch, "use": use, "results": results}


def make_journal(model):
    """A batch keeps its journal while one of its inputs fails."""
    Path("batch").mkdir()
    Path("clips/late.wav").write_bytes(b"not audio yet")
    command = [*DECODE, "clips/late.wav", f"--model={model}", "--hint=bac", "--beam=width=8"]
    command += ["--language=en", "--output=batch/results.jsonl"]
    run(*command, status=1)
    return command


def store(root, expected):
    """Copies what the release wrote, with its place left out of the files and of their fingerprints."""
    shutil.rmtree(STORED, ignore_errors=True)
    for name in ("encoders", "models", "workdir", "interrupted", "batch"):
        leftovers = shutil.ignore_patterns(".*", *["*.training"] * (name == "models"))
        shutil.copytree(name, STORED / name, ignore=leftovers)
    placed = {}
    for digest, text in hashed.items():
        if any(part in text for part in (root, *placed)):
            placed[digest] = text.replace(root, ROOT)
    for path in STORED.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes().replace(root.encode(), ROOT.encode()))
    for name, content in {"expected": expected, "fingerprints": placed}.items():
        rows = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        (STORED / f"{name}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")


def make(root):
    write_inputs(Path(root))
    make_encoders()
    recognisers = [*make_workdir(), *make_recognisers()]
    expected = {
        "decode": {"command": DECODE, "results": {model: outputs(DECODE, model) for model in recognisers}},
        "tag": {"command": TAG, "results": {model: outputs(TAG, model) for model in make_taggers()}},
        "checkpoints": {
            "acoustic": make_checkpoint("acoustic", TRAIN_ACOUSTIC, DECODE, 22),
            "tagger": make_checkpoint("tagger", [*TRAIN_TAGGER, "--tagger=3pass-transformer"], TAG, 22),
        },
        "batch": make_journal("workdir/models/e2e-curriculum-3gram"),
    }
    store(root, expected)


if __name__ == "__main__":
    digests.hashlib = SimpleNamespace(sha256=RecordedHash, file_digest=hashlib.file_digest)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["SPEECHNER_CACHE"] = str(Path("cache").resolve())
        make(str(Path.cwd()))
