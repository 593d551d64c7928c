"""A tagger's encoder, converted once for each device that runs it, and kept in the cache.

ONNX Runtime runs it on a CPU. CTranslate2 runs it on a GPU, in 16 bits, and on a CPU in plain `int8`.
"""

import logging
import tempfile
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save

from speechner.errors import SpeechnerError
from speechner.storage.conversion import convert_apart
from speechner.storage.locations import cache_folder
from speechner.storage.onnx_session import cpu_threads, open_session
from speechner.storage.pretrained import cached_folder, fetch
from speechner.storage.runtime import load_on_best_device
from speechner.tagging.transformer.subwords import SubwordReader
from speechner.tagging.transformer.tokenisers import store_tokeniser

log = logging.getLogger(__name__)

# Part of each folder's name. Raise it when a conversion changes, so that older ones are made again.
_ONNX_VERSION = 2
_GRAPH, _EMBEDDINGS = "encoder.onnx", "embeddings.npy"
# For each precision on a CPU, the one in which CTranslate2's form is stored.
_STORED_PRECISIONS = {"mixed-int8": "float16", "int8": "int8", "float32": "float32"}

# From rows of subword numbers to the states of each row, shaped (subwords, width).
Encode = Callable[[list[list[int]]], Iterable[np.ndarray]]


class OpenEncoder(NamedTuple):
    reader: SubwordReader
    encode: Encode


class EncoderCache:
    """`encoder` is a Hugging Face name or a folder, and `precision` is the one to use on a CPU."""

    def __init__(self, encoder: str, adapters: Mapping[str, np.ndarray], precision: str) -> None:
        if precision not in _STORED_PRECISIONS:
            raise SpeechnerError(
                f"the tagger's precision_on_cpu is {precision!r}; choose from {', '.join(_STORED_PRECISIONS)}"
            )
        self._encoder, self._adapters, self._precision = encoder, dict(adapters), precision
        stem = f"taggers/{sha256(save(self._adapters) + encoder.encode()).hexdigest()[:16]}"
        self._ctranslate2_name = f"{stem}-{_STORED_PRECISIONS[precision]}"
        self._cpu_name = (
            self._ctranslate2_name if precision == "int8" else f"{stem}-{precision}-onnx{_ONNX_VERSION}"
        )

    def folder_for(self, device: str) -> Path:
        """The folder of the form that `device` runs, which is made if the cache lacks it."""
        import ctranslate2

        return self._folder(on_gpu=device != "cpu" and ctranslate2.get_cuda_device_count() > 0)

    def open(self, device: str) -> OpenEncoder:
        """Raises `SpeechnerError` if `device` cannot run it, or if the cache's folder is damaged."""

        def start(kind: str, index: int, precision: str, threads: int) -> OpenEncoder:
            folder = self._folder(on_gpu=kind != "cpu")
            try:
                if kind == "cpu" and self._cpu_name != self._ctranslate2_name:
                    encode = _open_onnx(folder)
                else:
                    encode = _open_ctranslate2(folder, kind, index, precision, threads)
                return OpenEncoder(SubwordReader(folder), encode)
            except (EOFError, FileNotFoundError) as error:
                # This is how `load_on_best_device` is told that the folder is damaged.
                raise ValueError(error) from error

        return load_on_best_device(
            "the tagger", cache_folder() / self._cpu_name, device, self._precision, start
        )

    def _folder(self, on_gpu: bool) -> Path:
        name = self._ctranslate2_name if on_gpu else self._cpu_name
        write = self._write_ctranslate2 if name == self._ctranslate2_name else self._write_onnx

        def build(target: Path) -> None:
            source = fetch(self._encoder)
            log.info("Merging the tagger into %s; this happens once", self._encoder)
            try:
                write(source, target)
                store_tokeniser(source, target)
            except (FileNotFoundError, KeyError, ValueError, SafetensorError) as error:
                raise SpeechnerError(f"cannot convert {self._encoder}: {error}") from error

        return cached_folder(name, build)

    def _write_onnx(self, source: Path, target: Path) -> None:
        from speechner.tagging.transformer import onnx_conversion
        from speechner.tagging.transformer.encoder_conversion import MergedEncoder

        merged = MergedEncoder(source, self._adapters)
        if self._precision == "float32":
            onnx_conversion.write_embeddings(merged, target / _EMBEDDINGS, np.float32)
            onnx_conversion.write_float_graph(merged, target / _GRAPH)
        else:
            onnx_conversion.write_embeddings(merged, target / _EMBEDDINGS, np.float16)
            onnx_conversion.write_int8_graph(merged, target / _GRAPH)

    def _write_ctranslate2(self, source: Path, target: Path) -> None:
        script = Path(__file__).with_name("encoder_conversion.py")
        with tempfile.TemporaryDirectory() as scratch:
            (path := Path(scratch) / "adapters.safetensors").write_bytes(save(self._adapters))
            convert_apart(self._encoder, script, source, path, _STORED_PRECISIONS[self._precision], target)


def _open_onnx(folder: Path) -> Encode:
    """Each window runs alone on one thread, so neither its batch nor the number of cores changes it."""
    session = open_session(folder / _GRAPH, threads=1)

    def embedded(ids: list[int]) -> np.ndarray:
        # Mapped anew each time, so that the pages that were read do not stay in the process's memory.
        return np.load(folder / _EMBEDDINGS, mmap_mode="r")[ids].astype(np.float32)

    def encode(rows: list[list[int]]) -> list[np.ndarray]:
        with ThreadPoolExecutor(cpu_threads()) as pool:
            return list(pool.map(lambda row: session.run(None, {"embeddings": row})[0], map(embedded, rows)))

    # A truncated table shows here, where the caller reports the folder as damaged.
    embedded([0])
    return encode


def _open_ctranslate2(folder: Path, kind: str, index: int, precision: str, threads: int) -> Encode:
    import ctranslate2

    encoder = ctranslate2.Encoder(
        str(folder), kind, device_index=index, compute_type=precision, intra_threads=threads
    )
    encoder.forward_batch([[0]])

    def encode(rows: list[list[int]]) -> np.ndarray:
        states = encoder.forward_batch(rows).last_hidden_state
        return np.array(states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu))

    return encode
