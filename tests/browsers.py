"""Headless browsers, and the means to tell which part of a recording a page really plays."""

import shutil
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from scipy import signal

from speechner.audio.reading import SAMPLE_RATE

# Only a failing test waits this long.
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)

_HEARD_RATE, _HEARD_SECONDS = 8_000, 0.2
_STEP = SAMPLE_RATE // _HEARD_RATE
_TAKES = 4
# A chain of analysers holds the last half minute of sound, so nothing is lost while a busy page stalls.
_LISTEN = """async (audio, sampleRate) => {
  const context = (audio.context ??= new AudioContext({ sampleRate }));
  let node = (audio.tap ??= context.createMediaElementSource(audio));
  node.disconnect();
  node.connect(context.destination);
  await context.resume();
  // What was played before is still on its way.
  const quiet = audio.heard ? context.currentTime + 0.25 : 0;
  while (context.currentTime < quiet) await new Promise((go) => setTimeout(go, 20));
  const analysers = Array.from({ length: 8 }, () => {
    const analyser = node.connect(new AnalyserNode(context, { fftSize: 32768 }));
    node = node.connect(new DelayNode(context, { delayTime: 32768 / sampleRate, maxDelayTime: 5 }));
    return analyser;
  }).reverse();
  audio.heard = (count) => {
    const samples = new Float32Array(8 * 32768);
    analysers.forEach((analyser, rank) => analyser.getFloatTimeDomainData(samples.subarray(rank * 32768)));
    const first = samples.findIndex((sample) => Math.abs(sample) > 0.01);
    return first >= 0 && first + count <= samples.length && [...samples.subarray(first, first + count)];
  };
}"""
_HEAR = """async (audio, [count, patience]) => {
  const deadline = Date.now() + patience;
  while (Date.now() < deadline && !audio.heard(count)) await new Promise((go) => setTimeout(go, 50));
  audio.pause();
  await audio.context.suspend();
  return audio.heard(count);
}"""


def wait_for(condition):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@contextmanager
def chromium():
    program = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        # A page may listen to a local file only if all local files count as one origin.
        flags = ["--allow-file-access-from-files", "--autoplay-policy=no-user-gesture-required"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def served(folder):
    """The address of `python -m http.server` in a folder."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def unique_sound(seconds, seed=0):
    """Low noise that no codec removes, in which each fifth of a second is unlike any other."""
    white = np.random.default_rng(seed).standard_normal(round(seconds * SAMPLE_RATE), np.float32)
    band = signal.butter(2, (200, 1500), "bandpass", fs=SAMPLE_RATE, output="sos")
    return (0.3 * signal.sosfilt(band, white)).astype(np.float32)


def place_played(page, action, source):
    """The time in `source` of what comes out of the page's player after `action()`, or None for other sound.

    A busy machine may break the sound, which would shift its place, so a broken take is recorded again.
    """
    audio = page.locator("audio")
    for _ in range(_TAKES):
        audio.evaluate(_LISTEN, _HEARD_RATE)
        action()
        samples = audio.evaluate(_HEAR, [round(_HEARD_SECONDS * _HEARD_RATE), PATIENCE_MS])
        assert samples, "nothing was played"
        heard = np.array(samples, np.float32)
        place = place_of(heard, source)
        if place is not None and _is_unbroken(heard, source[round(place * SAMPLE_RATE) :: _STEP]):
            break
    return place


def _is_unbroken(heard, source):
    """Whether each 20 ms of what was heard agrees with the source, which starts at the same place."""
    pieces = zip(np.split(heard, 10), np.split(source[: len(heard)], 10), strict=True)
    return all(ours @ theirs > 0.4 * np.linalg.norm(ours) * np.linalg.norm(theirs) for ours, theirs in pieces)


def place_of(heard, source):
    """The time in `source`, which is 16 kHz noise such as `unique_sound`, of what was heard. Else None."""
    source = source[::_STEP]
    first = signal.oaconvolve(source, heard[::-1], "valid").argmax()
    alike = np.corrcoef(source[first : first + len(heard)], heard)[0, 1]
    return first / _HEARD_RATE if alike > 0.5 else None
