import ast
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
LAYERS = [
    *("storage", "annotation", "languages", "scoring", "audio", "corpora", "export", "redaction", "lm"),
    *("decoding", "training", "acoustic", "tagging", "recognisers", "systems", "experiments", "cli"),
]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (
                [node.module] if isinstance(node, ast.ImportFrom) else (alias.name for alias in node.names)
            )


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up_the_list_of_layers(layer):
    rank = LAYERS.index(layer)
    forbidden = [f"speechner.{name}." for name in LAYERS[rank + 1 :]] + ["torch."] * (
        rank < LAYERS.index("training")
    )
    for path in (ROOT / "speechner" / layer).rglob("*.py"):
        assert not [name for name in imported_by(path) if f"{name}.".startswith(tuple(forbidden))], path


@pytest.mark.parametrize(
    "command", ["score", "compare", "decode", "tag", "train", "recipe", "lm", "download", "convert", "redact"]
)
def test_a_commands_help_loads_no_heavy_library(command):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "speechner", command, "--help"],
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.stdout.startswith(f"Usage: speechner {command}")
    assert not loaded & {"torch", "transformers", "ctranslate2", "kenlm", "av"}


def test_the_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    code = (
        "import speechner, speechner.cli, speechner.lm.presets as presets; speechner.load();"
        "print(speechner.__file__, presets.preset_names());"
        "speechner.cli.main(['recipe', 'french', '--dry-run'])"
    )
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path / "site", capture_output=True, text=True)
    assert run.stdout.startswith(
        f"{tmp_path}/site/speechner/__init__.py ['3gram', '4gram']\nstage 0 prepare: run"
    ), run.stderr


def test_make_test_names_a_missing_compiler_in_one_line(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    run = subprocess.run(
        ["make", "test", "CXX=no-such-compiler"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode and run.stderr.startswith("kenlm needs a C++ compiler")
    assert not (tmp_path / ".venv").exists()
