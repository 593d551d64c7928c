"""A whole annotator: it gives each outermost entity its text in capitals as a value."""

from dataclasses import replace


class Capitals:
    def annotate(self, transcripts, recordings):
        return [
            item.with_entities(replace(root, value=item.text_of(root).upper()) for root in item.entities)
            for item in transcripts
        ]
