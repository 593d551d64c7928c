import pytest
from browsers import unique_sound
from serving import SECONDS, Served
from speech import write_wav


@pytest.fixture(scope="session")
def source():
    return unique_sound(SECONDS)


@pytest.fixture(scope="session")
def recording(source, tmp_path_factory):
    return write_wav(tmp_path_factory.mktemp("sound") / "matin.wav", source)


@pytest.fixture
def serve(tmp_path):
    """Starts a server on an empty archive."""
    started = []

    def start(**options):
        started.append(Served(tmp_path, **options))
        return started[-1]

    yield start
    for served in started:
        served.stop()


@pytest.fixture
def served(serve, recording):
    """A server whose archive holds the recording `matin`."""
    served = serve()
    served.upload(recording.read_bytes())
    assert [job["state"] for job in served.finished_jobs()] == ["done"]
    return served
