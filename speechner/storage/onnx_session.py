"""Running an ONNX graph on the CPU."""

import os
from pathlib import Path
from typing import Any

from speechner.cores import available_cores
from speechner.errors import SpeechnerError

_MAX_THREADS = 8


def cpu_threads() -> int:
    """As many as OMP_NUM_THREADS says, or else the cores, up to 8."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else min(available_cores(), _MAX_THREADS)


def open_session(path: Path, threads: int | None = None) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or cpu_threads()
    options.log_severity_level = 3
    # Inputs change length at each call, and idle threads would spin while other models work.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    # ONNX Runtime's errors share no narrower class.
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise SpeechnerError(
            f"{path.parent} is damaged ({cause}): delete it, and it is made again"
        ) from error
