"""The pages, in headless Chromium."""

import re
from dataclasses import replace
from functools import partial

import pytest
from playwright.sync_api import expect
from results import MAYOR, result
from speech import tone, write_wav

import speechner
from speechner.annotation.transcript import Entity, concatenate
from speechner.export.files import write_results
from speechner.export.pages.markup import paragraphs
from speechner.export.pages.rendering import page_words, transcript_html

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


@pytest.fixture
def show(open_page):
    return partial(open_page, script=STILL_PLAYER)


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


def test_a_click_on_a_word_of_a_name_plays_the_whole_name(show, review):
    page = show(review)
    for word in ("Lina", "Morvan"):
        page.locator(".w", has_text=word).click()
        assert started_at(page) == pytest.approx(2.45, abs=0.001)
    assert plays_on_at(page, 3.44) and not plays_on_at(page, 3.46)
    cue = "element => getComputedStyle(element, '::before').clipPath"
    assert page.locator(":focus").evaluate(cue).startswith("polygon")


def test_space_pauses_after_a_click_on_a_time(show, review):
    page = show(review)
    page.locator(".time").click()
    started_at(page)
    page.evaluate(f"{AUDIO}.currentTime = 2")
    for paused in (True, False):
        page.keyboard.press("Space")
        assert page.evaluate(f"[{AUDIO}.paused, {AUDIO}.currentTime]") == [paused, 2]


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


def test_filters_still_apply_after_going_back(show, review):
    page = show(review)
    page.locator("#families input[value=pers]").uncheck()
    page.locator("#find").fill("maire")
    page.goto(review.parent.as_uri())
    page.go_back()
    expect(page.locator("#families input[value=pers]")).not_to_be_checked()
    expect(page.locator(".off[data-family]")).to_have_text("Lina Morvan")
    expect(page.locator("#index li:not([hidden])")).to_have_count(1)


@pytest.fixture
def names(tmp_path):
    people = "Dupont, Jean-Pierre Lecœur, DUPONT, Jean Pierre Lecoeur, d’Ormesson, Dupont, D'Ormesson, Dupont"
    tagged = " ".join(f"<pers.ind> {name} </pers.ind>{' et puis' * 70}." for name in people.split(", "))
    line = result(tagged, audio=write_wav(tmp_path / "a.wav", tone(24)), step=0.02)
    write_results([line], tmp_path / "a.html")
    return tmp_path / "a.html"


def test_the_index_finds_a_name_however_it_is_typed(show, names):
    page = show(names)
    found = {"dupont ": 4, "jean pierre": 2, "lecoeur": 2, "Lecœur, Jean-": 2, "d'Ormesson": 2, "pers": 0}
    for query, count in found.items():
        page.locator("#find").fill(query)
        assert page.locator("#shown").text_content() == f"{count} shown", query
        assert page.locator("#index li:not([hidden])").count() == bool(count)


def test_stepping_through_mentions_marks_and_counts_them_and_keeps_the_focus(show, names):
    page = show(names)
    page.locator("#index button", has_text="Dupont").focus()
    for key, place in [("Enter", "1 of 4"), ("Enter", "2 of 4")]:
        page.keyboard.press(key)
        expect(page.locator("#index :focus")).to_contain_text(place)
    expect(page.locator(".e.current")).to_have_text("DUPONT")
    for _ in range(2):
        page.locator("#earlier").click()
    expect(page.locator("#place")).to_have_text("4 of 4")
    expect(page.locator(".e").last).to_contain_class("current")
    expect(page.locator(".e.current")).to_be_in_viewport()


def test_the_text_follows_the_player(show, names):
    page = show(names, viewport={"width": 900, "height": 400})
    page.wait_for_function(f"() => {AUDIO}.readyState")
    for word in (page.locator(".e .w").last, page.locator(".e .w").nth(1)):
        page.evaluate(f"{AUDIO}.currentTime = {float(word.get_attribute('data-start')) + 0.005}")
        expect(word).to_contain_class("now")
        expect(word).to_be_in_viewport()


def conversation():
    line = result(
        "Je m' appelle <pers.ind> Lina Morvan </pers.ind> . "
        "Cela coûte <amount> douze euros </amount> à <loc.adm.town> Brest </loc.adm.town> ."
    )
    words = tuple(replace(word, speaker="A" if rank < 6 else "<i>B") for rank, word in enumerate(line.words))
    person, amount, town = line.transcript.entities
    entities = person, replace(amount, value="12", unit="EUR"), town
    return replace(line, transcript=replace(line.transcript, words=words, entities=entities))


def test_speakers_and_values_are_shown_in_the_readers_language(show, tmp_path):
    write_results([conversation()], tmp_path / "a.html")
    page = show(tmp_path / "a.html", locale="fr-CA")
    assert page.locator(".passage .speaker").all_text_contents() == ["A", "<i>B"]
    expect(page.locator(".suggestion")).to_contain_text("A est peut-être Lina Morvan")
    label = page.locator("[data-label=amount]").evaluate("item => getComputedStyle(item, '::after').content")
    assert label.replace('" "', "") == '"Quantité = 12 EUR"'
    page.locator("#speakers input[value=A]").uncheck()
    assert page.locator(".e:not(.off)").all_text_contents() == ["douze euros", "Brest"]
    page.locator("#find").fill("12")
    expect(page.locator("#index li:not([hidden])")).to_have_text("douze eurosQuantité")
    assert page_words("fr").keys() == page_words("en").keys()


def test_a_part_of_a_transcript_keeps_the_places_of_the_whole():
    line = conversation()
    html = transcript_html(line, "fr", list(paragraphs(line))[1:])
    assert re.findall(r'data-w="(\d+)"', html) == [str(index) for index in range(6, 13)]
    assert 'data-name="Ville" data-first="11" data-stop="12"' in html and "style=" not in html


def test_an_entity_across_two_speakers_stays_whole():
    line = conversation()
    line = replace(line, transcript=line.transcript.with_entities([Entity("event", 3, 8)]))
    assert [len(paragraph.part.entities) for paragraph in paragraphs(line)] == [1]


def test_a_phone_in_dark_mode(show, review):
    page = show(review, viewport={"width": 320, "height": 640}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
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


def test_the_errors_are_counted_and_filtered_one_by_one(cli, show, tmp_path):
    sides = {
        "ref": "<pers> Lina </pers> quitte <loc> Brest </loc> pour <loc> Caen </loc> ce beau matin",
        "a": "Lina quitte <org> Brest </org> pour <loc> Caen </loc> le bon matin",
        "b": "Lina quitte <loc> Brest </loc> pour Caen ce beau matin même",
    }
    for name, tagged in sides.items():
        speechner.write_manifest(tmp_path / f"{name}.jsonl", [result(tagged)])
    cli("compare", *(tmp_path / f"{name}.jsonl" for name in sides), "--html", tmp_path / "errors.html")
    page = show(tmp_path / "errors.html", viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.get_by_text("Filters").click()

    def table(name):
        rows = page.get_by_label(name, exact=True).locator("tr:has(th[scope=row])")
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")

    def shown():
        faults = page.locator(".system:not([hidden]) li:not([hidden])").all_text_contents()
        missed = page.locator(".reference .missed:not(.muted)").all_text_contents()
        return [fault.split(" costs")[0] for fault in faults], missed

    assert [row[4] for row in table("Scores")] == ["1.5", "2.0"]
    assert [row[1:] for row in table("Errors by system")] == [list("10102"), list("20001")]
    assert [(row[0], row[2], row[5]) for row in table("Scores by label")[:2]] == [
        ("pers", "1.0", "1.0"),
        ("loc", "0.5", "1.0"),
    ]
    expect(page.locator("#kinds label").last).to_have_text("word errors 3")
    assert shown()[1] == ["lina", "caen"]
    page.locator("#differ").check()
    assert shown() == (["wrong label loc “brest” → org “brest”", "missed loc “caen”"], ["caen"])
    expect(page.locator("#shown")).to_have_text("Shown: 2 entity errors costing 1.5, and 3 word errors.")
    page.locator("#kinds input[value=label]").uncheck()
    assert shown() == (["missed loc “caen”"], ["caen"]) and not page.locator(".faulty:not(.muted)").count()
    page.locator("#differ").uncheck()
    page.locator("#systems input").first.uncheck()
    page.locator("#label").select_option("pers")
    assert shown() == (["missed pers “lina”"], ["lina"])
