import ast
import subprocess
import sys
import tomllib
import zipfile
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from speechner.cli import COMMANDS

ROOT = Path(__file__).resolve().parent.parent
LAYERS = [
    *("storage", "annotation", "languages", "values", "scoring", "audio", "corpora", "export"),
    *("redaction", "lm"),
    *("decoding", "training", "acoustic", "tagging", "recognisers", "speakers", "systems"),
    *("archive", "experiments", "cli"),
]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in sorted((ROOT / "speechner").rglob("*.py"))}


def imported_by(path):
    """Every module that a file imports, inside functions and under TYPE_CHECKING too."""
    package = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{source}.{alias.name}" if f"{source}.{alias.name}" in MODULES else source


def test_no_module_imports_itself_through_others():
    imports = {name: sorted(MODULES.keys() & set(imported_by(path))) for name, path in MODULES.items()}
    try:
        order = list(TopologicalSorter(imports).static_order())
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))
    assert order.index("speechner.errors") < order.index("speechner.cli")


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up_the_list_of_layers(layer):
    rank = LAYERS.index(layer)
    forbidden = [f"speechner.{name}." for name in LAYERS[rank + 1 :]] + ["torch."] * (
        rank < LAYERS.index("training")
    )
    for path in (ROOT / "speechner" / layer).rglob("*.py"):
        assert not [name for name in imported_by(path) if f"{name}.".startswith(tuple(forbidden))], path


@pytest.mark.parametrize("command", COMMANDS)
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
        f"{tmp_path}/site/speechner/__init__.py ['2gram', '3gram', '4gram']\nstage 0 prepare: run"
    ), run.stderr


def test_make_test_names_a_missing_compiler_in_one_line(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    run = subprocess.run(
        ["make", "test", "CXX=no-such-compiler"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode and run.stderr.startswith("kenlm needs a C++ compiler")
    assert not (tmp_path / ".venv").exists()


def test_make_names_the_python_that_it_needs(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    run = subprocess.run(["make", "demo", "PYTHON=false"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode and "needs Python 3.11 or later" in run.stderr
    assert not (tmp_path / ".venv").exists()


def test_the_image_pins_every_dependency_at_a_version_that_is_allowed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = (ROOT / "docker/constraints.txt").read_text().splitlines()
    pins = {canonicalize_name(name): version for name, _, version in (line.partition("==") for line in lines)}
    for wanted in map(
        Requirement, project["dependencies"] + extras["lm"] + extras["cuda"] + extras["speakers"]
    ):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier, wanted
