"""The web app on a free port of loopback, with a recogniser that hears the same words in every recording."""

import threading
from dataclasses import replace

import httpx
from browsers import PATIENCE_MS, wait_for
from results import result

from speechner.archive.store import Archive
from speechner.archive.web.access import Access
from speechner.archive.web.app import create_app
from speechner.archive.web.server import listen, server_for
from speechner.audio.reading import duration_of
from speechner.progress import progress_bar
from speechner.recognisers.recognition import Recogniser, Recognition
from speechner.systems.system import System

# A word starts every half second, from 0.5 s. Yann and Quimper are missed, and Thivol is misspelled.
SAID = (
    "Bonjour à tous , nous recevons ce matin <pers.ind> Simon Thivol </pers.ind> . "
    "Merci , je viens de <org.ent> Brest </org.ent> avec <pers.ind> Lina </pers.ind> Morvan "
    "et Yann pour Quimper ."
)
SECONDS = 12
PATIENCE = PATIENCE_MS / 1000


def heard(tagged=SAID):
    """The second speaker starts at "Merci"."""
    transcript = result(tagged).transcript
    change = [*transcript.tokens, "Merci"].index("Merci")
    words = (replace(word, speaker=f"S{1 + (rank >= change)}") for rank, word in enumerate(transcript.words))
    return replace(transcript, words=tuple(words))


class FixedRecogniser(Recogniser):
    """It stops at 40% of each recording for as long as `going` is cleared."""

    def __init__(self):
        self.going, self.recordings = threading.Event(), []
        self.going.set()

    def recognise(self, requests):
        for request in requests:
            path = request.recording.source
            self.recordings.append(path.name)
            with progress_bar(path.name, 10) as advance:
                advance(4)
                self.going.wait()
            yield Recognition(heard(), duration_of(path))


class FixedTagger:
    languages = ()

    def tag(self, transcripts):
        return [item.with_entities(heard().entities) for item in transcripts]


class Served:
    """`client` sends to `url`, which stays the same after a `restart`."""

    def __init__(self, folder, access=None, max_upload=2**20, recordings=None):
        self.path, self._scratch, self._port = folder / "archive.db", folder / ".scratch", 0
        self._options = (access or Access(), max_upload, recordings)
        self._scratch.mkdir(exist_ok=True)
        self.start()

    def start(self):
        self.archive, self.recogniser, self.loads = Archive(self.path, create=True), FixedRecogniser(), 0
        app = create_app(self.archive, self._load, self._scratch, *self._options)
        listener = listen("127.0.0.1", self._port)
        self._port, self._server = listener.getsockname()[1], server_for(app)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        self.url = f"http://127.0.0.1:{self._port}"
        self.client = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False, verify=False)

    def _load(self):
        self.loads += 1
        return System(self.recogniser, FixedTagger())

    def stop(self):
        self.client.close()
        wait_for(lambda: self._server.started)
        self._server.should_exit = True
        self._thread.join()

    def restart(self):
        self.stop()
        self.start()

    def upload(self, content, name="matin.wav"):
        return self.client.post("/api/recordings", params={"name": name}, content=content)

    def finished_jobs(self):
        def finished():
            answer = self.client.get("/api/jobs").json()
            is_done = all(job["state"] in ("done", "failed") for job in answer["jobs"])
            return is_done and not answer["scanning"] and answer

        return wait_for(finished)["jobs"]
