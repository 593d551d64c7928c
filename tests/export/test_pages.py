"""The pages, in headless Chromium."""

import base64
import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright
from results import MAYOR, result
from speech import ffmpeg, silence, tone, write_wav

import speechner
from speechner.annotation.transcript import concatenate
from speechner.audio.reading import read_samples
from speechner.export.files import write_results

HOSTILE = r'<org.ent> \</script>\<img src=x onerror="document.title=1"> </org.ent>'
AUDIO = "document.querySelector('audio')"
# The player decodes its audio but never advances, so that nothing depends on how fast the machine is.
STILL_PLAYER = """
const realPlay = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  this.playbackRate = 0;
  return (window.started = realPlay.call(this));
};
"""
# Only a failing test waits this long.
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser):
    """Open a file offline. A script error, or a request for anything but a local file, fails the test."""
    faults, contexts = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent)
        )
        page.add_init_script(STILL_PLAYER)
        page.set_default_timeout(PATIENCE_MS)
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def started_at(page):
    """Where the sound starts, once the browser has decoded it."""
    return page.evaluate(f"window.started.then(() => {AUDIO}.currentTime)")


def plays_on_at(page, seconds):
    """Whether the page lets the player go on when its clock reads `seconds`."""
    page.evaluate(
        f"void Object.defineProperty({AUDIO}, 'currentTime', {{value: {seconds}, configurable: true}})"
    )
    page.evaluate(f"{AUDIO}.dispatchEvent(new Event('timeupdate'))")
    return not page.evaluate(f"{AUDIO}.paused")


@pytest.fixture
def review(tmp_path):
    line = result(f"{MAYOR} {HOSTILE}", "<b>u1", write_wav(tmp_path / "a.wav", tone(30)), offset=10)
    roots = (
        replace(root, confidence=sure)
        for root, sure in zip(line.transcript.entities, (0.9, 0.4, 1), strict=True)
    )
    write_results([replace(line, transcript=line.transcript.with_entities(roots))], tmp_path / "a.html")
    line.audio.unlink()
    return tmp_path / "a.html"


def test_a_click_plays_a_word_from_the_embedded_audio_and_text_stays_text(show, review):
    page = show(review)
    assert page.title() == "<b>u1" and not page.locator("img, h1 b").count()
    assert (
        page.locator("main p")
        .inner_text()
        .startswith("La maire d'Orléans, Lina Morvan, a parlé. </script><img")
    )
    page.locator(".w", has_text="Morvan").click(modifiers=["Alt"])
    assert started_at(page) == pytest.approx(2.95, abs=0.001)
    assert plays_on_at(page, 3.44) and not plays_on_at(page, 3.46)


def test_the_keyboard_reaches_and_plays_an_entity(show, review):
    page = show(review)
    for key in ("n", "n", "n", "p", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_attribute("data-label", "loc.adm.town")
    assert started_at(page) == pytest.approx(1.95, abs=0.001)
    assert plays_on_at(page, 2.44) and not plays_on_at(page, 2.46)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator(":focus")).to_have_text("Lina")


def test_filters_hide_entities_and_their_rows_in_the_index(show, review):
    page = show(review)
    rows = page.locator("#index li:not([hidden])")
    expect(rows).to_have_count(4)
    page.locator("#families input[value=func]").uncheck()
    page.locator("#least").fill("50")
    labels = page.locator(".e:not(.off)").evaluate_all("items => items.map(item => item.dataset.label)")
    assert labels == ["loc.adm.town", "name", "org.ent"]
    page.locator("#find").fill("orleans")
    rows.locator("button").click()
    expect(page.locator(":focus")).to_have_text("Orléans")


def test_a_phone_in_dark_mode(show, review):
    page = show(review, viewport={"width": 360, "height": 640}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
    expect(page.locator(".w", has_text="Morvan")).to_be_in_viewport()


def test_three_hours_link_their_audio_and_stay_usable(show, tmp_path):
    one = result(step=0.35)
    whole = concatenate([one.transcript.shifted(3.6 * rank) for rank in range(3000)])
    audio = write_wav(tmp_path / "long #1 é.wav", tone(5))
    write_results([replace(one, transcript=whole, audio=audio, duration=10_800)], tmp_path / "pages/a.html")
    assert (tmp_path / "pages/a.html").stat().st_size < 5e6
    page = show(tmp_path / "pages/a.html")
    page.locator("#index button", has_text="×3000").nth(0).click()
    assert started_at(page) == pytest.approx(1.7, abs=0.001)
    page.keyboard.press("End")
    expect(page.locator(".time").last).to_contain_text("2:59:")
    audio.unlink()
    page.reload()
    page.keyboard.press("Space")
    expect(page.locator("#locate")).to_be_visible()


def test_each_error_stands_against_the_reference(cli, show, tmp_path):
    padding = " et puis" * 30
    sides = {
        "ref": f"{MAYOR}{padding} <time> hier </time>{padding}",
        "a": f"{MAYOR.replace('pers.ind', 'org.ent')}{padding} hier{padding}",
        "b": f"{MAYOR.replace('Lina', 'Nina')}{padding} <time> hier et </time> puis <x> et </x> puis"
        + padding[16:],
    }
    files = [tmp_path / f"{name}.jsonl" for name in sides]
    for path, tagged in zip(files, sides.values(), strict=True):
        speechner.write_manifest(path, [result(tagged), result("rien", "right")])
    cli("compare", *files, "--html", tmp_path / "errors.html")
    page = show(tmp_path / "errors.html")
    assert page.locator(".faults li").all_text_contents() == [
        "wrong label pers.ind “lina morvan” → org.ent “lina morvan” costs 0.5",
        "missed time “hier” costs 1.0",
        "wrong boundary time “hier” → time “hier et” costs 0.5",
        "spurious x “et” costs 1.0",
    ]
    assert page.locator(".w.wrong").all_text_contents() == ["lina", "nina"]
    assert page.locator(".faulty").all_text_contents() == ["lina morvan", "hier et", "et"]
    for kind in ("label", "words"):
        page.locator(f"#kinds input[value={kind}]").uncheck()
    expect(page.locator(".passage:not([hidden])")).to_have_count(1)
    assert "No errors" in cli("score", files[0], files[0], "--html").stdout
    assert ".html" in cli("compare", "--html", *files, files[1], status=2).stderr


def test_the_page_embeds_the_track_that_was_decoded(tmp_path):
    first, second = write_wav(tmp_path / "1.wav", silence(6)), write_wav(tmp_path / "2.wav", tone(6))
    ffmpeg("-i", first, "-i", second, "-map", 0, "-map", 1, "-c", "copy", tmp_path / "a.mka")
    write_results([replace(result(audio=tmp_path / "a.mka"), extra={"track": 2})], tmp_path / "a.html")
    (embedded,) = re.findall(r"audio/mpeg;base64,([^\"]+)", (tmp_path / "a.html").read_text("utf-8"))
    (tmp_path / "a.mp3").write_bytes(base64.b64decode(embedded))
    assert read_samples(tmp_path / "a.mp3").std() > 0.1
