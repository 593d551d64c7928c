"""From the name of a Parakeet model to its ONNX graphs, converted once."""

from pathlib import Path

from speechner.recognisers.converted import converted_folder

DEFAULT_MODEL = "nvidia/parakeet-tdt-0.6b-v3"
LANGUAGES = frozenset(
    [
        "bg",
        "cs",
        "da",
        "de",
        "el",
        "en",
        "es",
        "et",
        "fi",
        "fr",
        "hr",
        "hu",
        "it",
        "lt",
        "lv",
        "mt",
        "nl",
        "pl",
        "pt",
        "ro",
        "ru",
        "sk",
        "sl",
        "sv",
        "uk",
    ]
)
# Raised whenever the graphs change, so that older conversions are not used.
_GRAPH_VERSION = 1


def converted_weights(source: str) -> Path:
    return converted_folder(f"parakeet/{_GRAPH_VERSION}", source, Path(__file__).with_name("conversion.py"))
