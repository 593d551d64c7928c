"""Log-mel features, computed by Kaldi from samples that we send it. Kaldi never opens a user's file."""

import io
import wave

import numpy as np

from speechner.audio.reading import SAMPLE_RATE

MEL_BANDS = 40
# The network gives one frame for every three of 10 ms.
SUBSAMPLING = 3
OUTPUT_FRAME_SECONDS = 0.03
MIN_SAMPLES = SAMPLE_RATE // 10
# From a table of waves to a table of features. Each frame loses the mean of the six seconds around it,
# which needs no speaker's name. Add where to write the table.
FROM_WAVES = (
    f"compute-fbank-feats --num-mel-bins={MEL_BANDS} --high-freq=-400 --dither=0 ark:- ark:- | "
    "apply-cmvn-sliding --center=true --cmn-window=600 ark:-"
)


def wave_entry(key: str, samples: np.ndarray) -> bytes:
    """One entry of a table of waves."""
    # Digital silence has no logarithm. Kaldi's own dither would make a clip's words depend on its batch.
    dither = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        file.writeframes(
            np.clip(np.rint(samples * 2**15 + dither), -(2**15), 2**15 - 1).astype("=i2").tobytes()
        )
    return f"{key} ".encode() + content.getvalue()
