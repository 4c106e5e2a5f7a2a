"""Word documents, such as those of Microsoft Teams. Their text is read as plain text is."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from talkprint import limits
from talkprint.errors import UserError
from talkprint.formats.transcripts import dialogue
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.transcript_format import TranscriptFile, TranscriptFormat
from talkprint.formats.xml_files import read_xml

CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
# Formatting, tracked deletions, pictures with their text boxes, and phonetic guides.
NOT_TEXT = {"pPr", "rPr", "del", "moveFrom", "drawing", "pict", "AlternateContent", "rt"}


def read(file: TranscriptFile) -> list[ParsedTurn]:
    places, lines = [], []
    for number, paragraph in enumerate(_paragraphs(_document(file.path)), start=1):
        for line in paragraph.split("\n"):
            places.append(f"{file.path}, paragraph {number}")
            lines.append(line)
    return dialogue.turns_in(places, lines)


def _document(path: Path) -> Element:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as package:
            limits.check_unpacked(path, sum(part.file_size for part in package.infolist()))
            for part in package.infolist():
                # Word on the web writes document2.xml. Word only ever stores or deflates a part.
                if part.filename in ("word/document.xml", "word/document2.xml") and (
                    part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                ):
                    with package.open(part) as source:
                        return read_xml(source, path)
            problem = "it has no text part"
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        problem = str(error)
    raise UserError(
        f"{path} is not a Word document that can be read ({problem}). In Word, save it as .docx "
        "with no password."
    )


def _paragraphs(element: Element) -> Iterator[str]:
    """Yield the text of each paragraph, and of each row of a table with tabs between its cells."""
    for child in element:
        if child.tag == "p":
            # A paragraph styled as a title says so, where plain text leaves it to be guessed.
            styles = [v for style in child.iterfind("pPr/pStyle") for v in style.attrib.values()]
            yield "" if {"Title", "Subtitle"} & {*styles} else _text(child)
        elif child.tag == "tr":
            cells = ["\n".join(_paragraphs(cell)).strip() for cell in child if cell.tag == "tc"]
            cells = [cell for cell in cells if cell]
            yield "\t".join(cells if len(cells) < 2 else (" ".join(c.split()) for c in cells))
        elif child.tag not in NOT_TEXT:
            yield from _paragraphs(child)


def _text(element: Element) -> str:
    if element.tag == "t":
        return element.text or ""
    inner = (_text(child) for child in element if child.tag not in NOT_TEXT)
    return CHARACTERS.get(element.tag) or "".join(inner)


FORMAT = TranscriptFormat("Word", (".docx",), read)
