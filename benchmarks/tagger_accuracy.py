"""A French tagger's scores on FENEC and on the Common Voice transcripts."""

import argparse
from pathlib import Path

from speechner.experiments.french.dev_sets import dev_set_rows
from speechner.tagging.catalogue import SHIPPED_TAGGER
from speechner.tagging.transformer.tagger import TransformerTagger


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that holds fenec/ and commonvoice-fr/")
    parser.add_argument("--model", type=Path, default=SHIPPED_TAGGER)
    parser.add_argument(
        "--precision", choices=["mixed-int8", "int8", "float32"], help="instead of the model's own"
    )
    arguments = parser.parse_args()
    tagger = TransformerTagger.load(arguments.model, "cpu")
    if arguments.precision:
        tagger.description["precision_on_cpu"] = arguments.precision
    for row in dev_set_rows(tagger, arguments.corpus):
        low, high = row["ser_interval"]
        print(
            f"{row['name']}: SER {row['ser']:.1f} ({low:.1f} to {high:.1f}) on {row['slots']} slots, "
            f"F1 {row['f1']:.1f}, overlap F1 {row['overlap_f1']:.1f}"
        )


if __name__ == "__main__":
    main()
