"""A script that converts a Transformers Whisper folder for CTranslate2: `conversion.py FROM TO`."""

import sys
from pathlib import Path


def convert(original: Path, target: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoConfig, AutoFeatureExtractor, AutoTokenizer

    kind = AutoConfig.from_pretrained(original).model_type
    if kind != "whisper":
        raise ValueError(f"it is a {kind} model, not Whisper")
    # float16 is what the publisher trained; it serves a GPU as it is, and is quantised on loading for a CPU.
    converter = TransformersConverter(str(original), load_as_float16=True)
    converter.convert(str(target), quantization="float16", force=True)
    # Saved and not copied, since a fine-tuned model often holds them in other files.
    AutoTokenizer.from_pretrained(original).backend_tokenizer.save(str(target / "tokenizer.json"))
    AutoFeatureExtractor.from_pretrained(original).to_json_file(target / "preprocessor_config.json")


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]))
    except Exception as error:
        sys.exit(str(error).strip().partition("\n")[0] or type(error).__name__)
