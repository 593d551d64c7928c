"""`released/names.txt` has a line per module of version 0.1.0, followed by its public names and methods."""

import subprocess
import sys
from pathlib import Path

NAMES = Path(__file__).parent / "released" / "names.txt"

# It runs in a fresh process, where no module has yet been imported by its new path.
CHECK = """
import importlib, operator, sys
for line in open(sys.argv[1], encoding="utf-8"):
    path, *names = line.split()
    try:
        module = importlib.import_module(path)
    except ImportError:
        print(path)
        continue
    for name in names:
        try:
            exec(f"from {path} import {name.partition('.')[0]}")
            operator.attrgetter(name)(module)
        except (ImportError, AttributeError):
            print(path, name)
"""


def test_every_module_and_public_name_of_the_release_still_imports():
    run = subprocess.run([sys.executable, "-c", CHECK, NAMES], capture_output=True, text=True)
    assert (run.returncode, run.stdout.splitlines()) == (0, []), run.stderr


def test_an_old_path_gives_the_very_module_that_replaced_it():
    import speechner.annotation.spoken

    import speechner.languages.spoken

    assert speechner.annotation.spoken is speechner.languages.spoken
