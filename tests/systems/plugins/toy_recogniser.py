"""A whole recogniser: it hears the words of its source, `toy:WORDS`, spread over the recording."""

import speechner
from speechner.annotation.transcript import Transcript, Word
from speechner.audio.reading import AudioReader
from speechner.recognisers.recognition import Recogniser, Recognition
from speechner.recognisers.sources import save_reference


class ToyRecogniser(Recogniser):
    def __init__(self, source):
        self.source = source

    def recognise(self, requests):
        texts = self.source.removeprefix("toy:").split()
        for request in requests:
            reader = AudioReader(request.recording)
            step = sum(map(len, reader)) / 16000 / len(texts)
            words = (
                Word(text, rank * step, (rank + 1) * step, speaker="A") for rank, text in enumerate(texts)
            )
            yield Recognition(Transcript(tuple(words)), reader.duration, recogniser="toy")

    def save(self, folder):
        save_reference(folder, "toy", self.source)


speechner.register_recogniser(
    speechner.Backend("toy", ToyRecogniser, lambda source: source.startswith("toy:"))
)
