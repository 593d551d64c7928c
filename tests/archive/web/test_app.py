"""Each job of the app in headless Chromium, from an empty archive, and then all of them in Firefox."""

import io

import openpyxl
import pytest
import soundfile
from browsers import place_played, wait_for
from firefox import ENTER, ESCAPE, firefox
from playwright.sync_api import expect
from serving import SECONDS
from speech import ffmpeg

from speechner.corpora.manifest import read_manifest

# The player starts this long before a word.
MARGIN = 0.05
DROP = """async (zone, [name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def word(page, text):
    return page.locator("#text").get_by_text(text, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def saving(page, action, *arguments):
    """Do something that saves, and wait until the page shows the new revision as saved."""
    revision = int(page.locator("#text").get_attribute("data-revision"))
    action(*arguments)
    page.wait_for_selector(f'body:has(#text[data-revision="{revision + 1}"]) #status.saved')


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_text(name, exact=True).click()
    return download.value


def test_a_dropped_recording_shows_its_progress_and_is_then_found_and_played(
    serve, open_page, recording, source, tmp_path
):
    # A browser seeks only roughly in an MP3 file of variable rate.
    ffmpeg("-i", recording, "-q:a", 6, mp3 := tmp_path / "journal.mp3")
    served = serve()
    served.recogniser.going.clear()
    page = open_page(served.url, locale="fr-FR")
    expect(page.locator("#totals")).to_have_text("Aucun enregistrement")
    page.locator("#drop").evaluate(DROP, ["journal.mp3", list(mp3.read_bytes())])
    expect(page.locator("#jobs")).to_contain_text("Transcription 40 %")
    page.set_input_files("#files", {"name": "notes.wav", "mimeType": "audio/wav", "buffer": b"Du texte."})
    expect(page.locator("#uploads")).to_contain_text("Ce n'est pas un fichier audio")
    served.recogniser.going.set()
    expect(page.locator("#recordings")).to_contain_text("journal")
    expect(page.locator("#most-mentioned")).to_contain_text("Simon Thivol")

    served.restart()
    page.fill("#search input", "Simon Tivolle")
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_contain_text("prononciation proche")
    assert place_played(page, page.locator(".play").click, source) == pytest.approx(4 - 3, abs=0.03)
    expect(page.locator(".hit .now")).to_have_count(1)

    page.locator(".hit a").click()
    expect(page.locator("#text .current")).to_have_text("Simon Thivol")
    played = place_played(page, word(page, "Brest").click, source)
    assert played == pytest.approx(7 - MARGIN, abs=0.03)
    page.locator("audio").evaluate("audio => { audio.currentTime = 9.6 }")
    expect(page.locator("#text .now")).to_have_text("Yann")


def test_corrections_by_mouse_are_saved_at_once_and_undone_after_a_restart(served, open_page):
    page = open_page(f"{served.url}/recordings/matin")
    word(page, "Thivol").dblclick()
    page.keyboard.type("Tivolle")
    saving(page, page.locator("h1").click)

    word(page, "Brest").click()
    press(page, "Change the type")
    saving(page, page.locator('[role=option][data-label="loc.adm.town"]').click)

    word(page, "Lina").click()
    saving(page, press, page, "End one word later")

    word(page, "pour").drag_to(word(page, "Quimper"), source_position={"x": 1, "y": 8})
    press(page, "Mark as an entity")
    saving(page, page.locator('[role=option][data-label="loc.adm.town"]').click)
    saving(page, press, page, "Start one word later")

    word(page, "S2").click()
    page.keyboard.type("Simon Tivolle")
    saving(page, press, page, "Save")

    word(page, "Simon").click()
    saving(page, press, page, "Unmark")
    served.restart()
    assert "Simon Tivolle." in served.archive.get("matin").result.tagged
    saving(page, press, page, "Undo")

    line = served.archive.get("matin").result
    assert [(item.label, item.text, item.speaker) for item in line.entities] == [
        ("pers.ind", "Simon Tivolle", "S1"),
        ("loc.adm.town", "Brest", "Simon Tivolle"),
        ("pers.ind", "Lina Morvan", "Simon Tivolle"),
        ("loc.adm.town", "Quimper", "Simon Tivolle"),
    ]
    assert [hit.match for hit in served.archive.search("Tivolle")] == ["exact"]


def test_corrections_by_keyboard_alone_and_a_link_that_outlasts_them(served, open_page):
    page = open_page(f"{served.url}/recordings/matin", locale="fr-FR")
    keys = page.keyboard

    def typed(*names):
        for name in names:
            keys.press(name)

    def entered(text):
        keys.type(text)
        saving(page, keys.press, "Enter")

    typed("n", "n", "c")
    link = page.evaluate("location.href")
    typed("p", "ArrowLeft", "e")
    entered("beau matin")
    typed("n", "n", "t")
    entered("vil")
    typed("n")
    saving(page, typed, "l")
    typed("ArrowRight", "ArrowRight", "a")
    entered("personne")
    saving(page, typed, "Delete")
    saving(page, typed, "Control+z")
    saving(page, typed, "Control+z")
    saving(page, typed, "Control+y")
    typed("Shift+ArrowRight", "Shift+ArrowRight", "s")
    entered("Écho")
    typed("r")
    entered("Lina")
    # Escape gives up.
    typed("e", "x", "Escape", "t", "Escape")

    served.restart()
    line = served.archive.get("matin").result
    assert line.tagged.endswith(
        "ce beau matin <pers.ind> Simon Thivol </pers.ind> . Merci, je viens de <loc.adm.town> Brest "
        "</loc.adm.town> avec <pers.ind> Lina Morvan </pers.ind> et <pers.ind> Yann </pers.ind> pour Quimper."
    )
    assert [item.text for item in line.words if item.speaker == "Lina"] == ["Yann", "pour", "Quimper"]
    expect(open_page(link).locator("#text .current")).to_have_text("Brest")


def test_a_second_tab_and_a_stopped_server_never_lose_a_change_in_silence(served, open_page):
    first, second = (open_page(f"{served.url}/recordings/matin") for _ in range(2))

    def rewrite(page, old, new):
        word(page, old).dblclick()
        page.keyboard.type(new)
        page.keyboard.press("Enter")

    saving(first, rewrite, first, "Bonjour", "Bien le bonjour")
    rewrite(second, "Thivol", "Tivolle")
    expect(second.locator("#status")).to_have_text("Not saved")
    expect(second.locator("#notice")).to_contain_text("another tab")
    expect(second.locator("#notice")).to_contain_text("You typed “Tivolle”")
    saving(second, rewrite, second, "Thivol", "Tivolle")
    # This would take back the other tab's work.
    press(first, "Undo")
    expect(first.locator("#status")).to_have_text("Not saved")

    served.stop()
    rewrite(second, "Yann", "Yannick")
    expect(second.locator("#notice")).to_contain_text("does not answer")
    served.start()
    text = served.archive.get("matin").result.text
    assert text.startswith("Bien le bonjour") and "Tivolle" in text and "Yannick" not in text


def test_the_chosen_names_are_masked_in_what_is_heard_and_downloaded(served, open_page, source):
    page = open_page(f"{served.url}/recordings/matin")
    page.get_by_text("Mask names").click()
    expect(page.locator("#text .masked")).to_have_text(["Simon", "Thivol", "Lina"])
    page.get_by_role("checkbox", name="Lina").uncheck()
    page.get_by_role("checkbox", name="Organisation").check()
    page.get_by_label("Mask these words too").fill("yann")
    page.locator("[name=mask]").select_option("tone")
    expect(page.locator("#text .masked")).to_have_text(["Simon", "Thivol", "Brest", "Yann"])
    page.get_by_label("Mask these words too").fill("yann, Lina")
    expect(page.locator("#mask-warnings")).to_contain_text("“Lina” is masked, because it is among")
    page.get_by_label("Mask these words too").fill("yann")
    page.get_by_role("checkbox", name="Person 2").uncheck()
    expect(page.locator("#mask-warnings")).to_contain_text("Other personal data is left")
    page.get_by_role("checkbox", name="Person 2").check()
    press(page, "Make the masked copy")
    expect(page.locator("#hearing-copy")).to_be_visible()
    assert place_played(page, word(page, "Brest").click, source) is None
    assert place_played(page, word(page, "Lina").click, source) == pytest.approx(8 - MARGIN, abs=0.03)

    sound = downloaded(page, "Download the sound")
    samples, rate = soundfile.read(sound.path())
    assert (sound.suggested_filename, len(samples)) == ("matin.masked.wav", SECONDS * rate)
    starts = (1.0, 4.5, 7.0, 8.0, 9.5)
    kept = [abs(samples - source)[round(start * rate) :][: rate // 3].max() < 1e-3 for start in starts]
    assert kept == [True, False, False, True, False]
    text = downloaded(page, "Download the text").path().read_text("utf-8")
    assert "Lina" in text and not any(name in text for name in ("Thivol", "Brest", "Yann"))

    # A copy from before a correction is no longer offered, and the new plan warns of its guessed times.
    word(page, "Thivol").dblclick()
    page.keyboard.type("de Tivolle")
    saving(page, page.keyboard.press, "Enter")
    expect(page.locator("#masked")).to_be_hidden()
    expect(page.locator("#mask-warnings")).to_contain_text("“Simon de Tivolle” are in doubt")


def test_what_users_type_stays_text_in_pages_and_exports_at_phone_width(served, open_page):
    typed = '=1+1 <img src=x onerror="document.title=1">'
    page = open_page(
        f"{served.url}/recordings/matin", viewport={"width": 320, "height": 640}, color_scheme="dark"
    )

    def assert_text_and_no_overflow():
        # A page has its text before its style sheets, and its load event is not always reported.
        page.wait_for_function(
            "() => [...document.querySelectorAll('link[rel=stylesheet]')].every(link => link.sheet)"
        )
        assert not page.locator("main img, aside img, footer img").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    word(page, "S2").click()
    page.keyboard.insert_text(typed)
    saving(page, page.keyboard.press, "Enter")
    word(page, "Brest").dblclick()
    page.keyboard.insert_text(typed)
    saving(page, page.keyboard.press, "Enter")
    expect(page.locator("#text .e").nth(1)).to_have_text(typed)
    page.locator("#export-panel summary").click()
    assert_text_and_no_overflow()
    sheet = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Download").path().read_bytes())).worksheets[0]
    cells = [cell for row in sheet.iter_rows() for cell in row if str(cell.value).endswith(typed)]
    assert cells and all(cell.data_type == "s" for cell in cells)

    page.fill("#search input", typed)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(f"Mentions of “{typed}”")
    expect(page.locator(".hit")).to_have_count(1)
    assert_text_and_no_overflow()

    page.get_by_role("link", name="Français").click()
    page.locator(".brand").click()
    (line,) = read_manifest(downloaded(page, "Télécharger le manifeste").path())
    assert line.entities[1].text == typed and line.audio.is_file()
    assert_text_and_no_overflow()


def test_firefox_adds_finds_plays_corrects_masks_and_exports(serve, recording, source, tmp_path):
    ffmpeg("-i", recording, "-q:a", 6, mp3 := tmp_path / "journal.mp3")
    served = serve()

    def saved(revision):
        page.locator(f'#text[data-revision="{revision}"]:not([aria-busy])')

    def choose_brest():
        page.type(ESCAPE)
        page.locator('#text [data-label="org.ent"]').click()

    def download(selector, name):
        page.locator(selector).click()
        path = page.downloads / name
        # Firefox makes an empty file first, and then puts the whole one in its place.
        wait_for(lambda: path.exists() and path.stat().st_size)
        return io.BytesIO(path.read_bytes())

    with firefox() as page:
        page.goto(served.url)
        page.locator("#files").send(mp3)
        page.locator("#most-mentioned .chip")
        page.locator("#search input").send("Simon Tivolle" + ENTER)
        played = place_played(page, page.locator(".hit .play").click, source)
        assert played == pytest.approx(4 - 3, abs=0.03)

        page.locator(".hit a").click()
        page.locator("#text .current")
        page.type("eSimon Tivolle" + ENTER)
        saved(2)
        played = place_played(page, choose_brest, source)
        assert played == pytest.approx(7 - MARGIN, abs=0.03)
        page.locator('[data-command="relabel"]').click()
        page.locator('[role=option][data-label="loc.adm.town"]').click()
        saved(3)
        page.type("nl")
        saved(4)
        page.type("rSimon" + ENTER)
        saved(5)

        page.locator("#masking-panel summary").click()
        page.locator("#text .masked")
        page.locator("#make-copy").click()
        page.locator("#masked:not([hidden])")
        samples, rate = soundfile.read(download("#masked-audio", "journal.masked.wav"))
        is_heard = [samples[round(start * rate) :][: rate // 3].any() for start in (1.0, 4.5, 7.0, 8.5)]
        assert is_heard == [True, False, True, False]
        page.locator("#export-panel summary").click()
        sheet = openpyxl.load_workbook(download("#export-panel button", "journal.xlsx")).worksheets[0]
        assert [cell.value for cell in sheet["E"][1:]] == ["Simon Tivolle", "Brest", "Lina Morvan"]

    served.restart()
    entities = served.archive.get("journal").result.entities
    assert [(item.label, item.speaker) for item in entities[1:]] == [
        ("loc.adm.town", "Simon"),
        ("pers.ind", "Simon"),
    ]
