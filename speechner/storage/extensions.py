"""What the extension of a file's name promises about its content."""

from collections.abc import Collection
from pathlib import Path

from speechner.errors import UsageError
from speechner.storage.atomic import real_path


def _suffixes(*groups: str) -> frozenset[str]:
    return frozenset(f".{name}" for group in groups for name in group.split())


AUDIO_SUFFIXES = _suffixes(
    "aac ac3 aif aifc aiff amr ape au bwf caf flac m4a m4b mka mp2 mp3 oga ogg opus rf64 sph w64 wav wma wv",
    "dts eac3 mpga spx weba",
    "3g2 3gp asf avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv",
)
BINARY_SUFFIXES = AUDIO_SUFFIXES | _suffixes(
    "doc docm docx epub numbers odp ods odt pages pdf ppt pptx rtf xls xlsb xlsm xlsx",
    "7z br bz2 lz4 lzma rar tar tgz xz zip zst",
    "arrow avro db feather h5 hdf5 mat npy npz parquet pickle pkl rds sav sqlite sqlite3",
    "binary ckpt klm onnx pt safetensors spacy",
    "bmp gif jpeg jpg png tif tiff webp",
)
# A user who names a format may still put it under one of these, such as CoNLL columns in a .tsv file.
TEXT_FORMAT_SUFFIXES = _suffixes(
    "arpa ass cha conllu dfxp exb ipynb lrc py rttm sbv sql ssa stm svg tei tex toml trs tsv ttml uem",
    "xhtml xml yaml yml",
)


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def content_suffix(path: Path) -> str:
    """The extension in lower case, or for a compressed file the one before `.gz`."""
    return (Path(path.stem) if is_gzip(path) else path).suffix.lower()


def check_extension(output: Path, allowed: Collection[str] = ()) -> None:
    """Raise UsageError if the name, or that of a link's target, promises a binary format not in `allowed`."""
    for path in (output, real_path(output)):
        if (suffix := content_suffix(path)) in BINARY_SUFFIXES and suffix not in allowed:
            kind = "a recording" if suffix in AUDIO_SUFFIXES else f"a {suffix} file"
            raise UsageError(
                f"{path} is the name of {kind}, and this output is not one; choose another extension"
            )
