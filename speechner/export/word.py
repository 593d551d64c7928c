"""The transcript to read, as a Word document."""

import io
from collections.abc import Iterable, Iterator

import docx
from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from speechner.corpora.manifest import Utterance
from speechner.export.office import AUTHOR, DATE, repacked
from speechner.export.reading import Paragraph, sections
from speechner.languages.table import language_of

_GREY = RGBColor(0x66, 0x66, 0x66)
_A4 = (Mm(210), Mm(297))


def to_docx(results: Iterable[Utterance]) -> Iterator[bytes]:
    document = _blank_document()
    # Appending searches the whole body each time, and inserting before a known paragraph does not.
    last = document.add_paragraph()
    for section in sections(results):
        if section.title:
            last.insert_paragraph_before(section.title, "Heading 1")
            document.core_properties.title = document.core_properties.title or section.title[:255]
        for note in section.notes:
            last.insert_paragraph_before().add_run(note).italic = True
        for paragraph in section.paragraphs:
            _fill(last.insert_paragraph_before(), paragraph, language_of(section.language).code)
    document.save(buffer := io.BytesIO())
    yield from repacked(buffer)


def _blank_document() -> Document:
    document = docx.Document()
    properties, page = document.core_properties, document.sections[0]
    properties.author, properties.comments, properties.created, properties.modified = AUTHOR, "", DATE, DATE
    page.page_width, page.page_height = _A4
    return document


def _fill(target: WordParagraph, paragraph: Paragraph, language: str) -> None:
    if paragraph.time:
        target.add_run(f"{paragraph.time} ").font.color.rgb = _GREY
    if paragraph.speaker:
        target.add_run(f"{paragraph.speaker} ").bold = True
    text = target.add_run(paragraph.text)
    # Word would otherwise check the spelling as English.
    if language.isalpha():
        text.element.get_or_add_rPr().append(OxmlElement("w:lang", {qn("w:val"): language}))
