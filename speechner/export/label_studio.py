"""Label Studio's tasks, with the entities as predictions, and the labelling interface that shows them."""

import html
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from speechner.annotation.offsets import to_offsets
from speechner.corpora.corrected.label_studio import ORIGIN
from speechner.corpora.manifest import Utterance, to_record
from speechner.corpora.result_fields import rounded, without_none
from speechner.export.labels import offered_labels


def to_label_studio(results: Iterable[Utterance], folder: Path | None) -> Iterator[str]:
    opening = "["
    for line in results:
        text = line.text
        regions = [
            without_none(
                id=f"{ORIGIN}{rank}",
                type="labels",
                from_name="label",
                to_name="text",
                value={"start": start, "end": end, "text": text[start:end], "labels": [label]},
                score=rounded(node.confidence, 3),
            )
            for rank, ((label, start, end), (node, _)) in enumerate(
                zip(to_offsets(line.transcript), line.transcript.nodes(), strict=True)
            )
        ]
        task = {
            "data": {"text": text, ORIGIN: to_record(line, folder, detailed=True)},
            "predictions": [{"model_version": "speechner", "result": regions}],
        }
        yield f"{opening}\n{json.dumps(task, ensure_ascii=False)}"
        opening = ","
    yield "\n]\n" if opening == "," else ""


def to_interface(lines: Iterable[Utterance]) -> list[str]:
    return [labelling_interface(offered_labels(lines))]


def labelling_interface(labels: Iterable[str]) -> str:
    choices = "".join(f'    <Label value="{html.escape(label)}"/>\n' for label in sorted(labels))
    return (
        f'<View>\n  <Labels name="label" toName="text">\n{choices}  </Labels>\n'
        '  <Text name="text" value="$text" granularity="word"/>\n</View>\n'
    )
