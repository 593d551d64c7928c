"""Starting two workers on this machine."""

import subprocess
import sys


def torchrun(*arguments, check=True):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    run = subprocess.run(
        [*launcher, "--nproc-per-node=2", *map(str, arguments)], capture_output=True, text=True
    )
    assert not (check and run.returncode), run.stderr
    return run
