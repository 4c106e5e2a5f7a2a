"""The formats of Praat, ELAN and Word."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from xml.sax.saxutils import escape

from talkprint.anonymization.writers.fields import by_speaker, text_of
from talkprint.anonymization.writers.text_files import plain
from talkprint.formats.transcripts.parsed_turn import ParsedTurn
from talkprint.formats.transcripts.writers import milliseconds

Turns = list[ParsedTurn]
OPEN_XML = "http://schemas.openxmlformats.org"
WORD_PACKAGE = {
    "[Content_Types].xml": f'<Types xmlns="{OPEN_XML}/package/2006/content-types">'
    '<Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Override PartName="/word/document.xml" ContentType="application/'
    'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{OPEN_XML}/officeDocument/2006/relationships/officeDocument" '
    'Target="word/document.xml"/></Relationships>',
}


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _intervals(turns: Turns, length: float) -> Iterator[tuple[float, float, str]]:
    """Praat wants a tier to have no gaps."""
    time = 0.0
    for turn in sorted(turns, key=lambda turn: turn.start or 0):
        if (start := turn.start or 0) > time:
            yield time, start, ""
        yield start, (time := turn.end or 0), text_of(turn).replace('"', '""')
    if length > time:
        yield time, length, ""


def textgrid(turns: Turns, suffix: str) -> str:
    tiers, length = by_speaker(turns), max(turn.end or 0 for turn in turns)
    span = ["xmin = 0", f"xmax = {length}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (speaker, own) in enumerate(tiers.items(), start=1):
        intervals = list(_intervals(own, length))
        fields = ['class = "IntervalTier"', f'name = "{speaker or "text"}"', *span]
        fields.append(f"intervals: size = {len(intervals)}")
        for index, (start, end, text) in enumerate(intervals, start=1):
            values = f"xmin = {start}", f"xmax = {end}", f'text = "{text}"'
            fields += [f"intervals [{index}]:", *(f"    {value}" for value in values)]
        lines += [f"    item [{number}]:", *(f"        {field}" for field in fields)]
    return "".join(f"{line} \n" if line else "\n" for line in lines)


def elan(turns: Turns, suffix: str) -> bytes:
    about = {"AUTHOR": "", "DATE": "1970-01-01T00:00:00Z", "FORMAT": "3.0", "VERSION": "3.0"}
    root = Element("ANNOTATION_DOCUMENT", about)
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    order = SubElement(root, "TIME_ORDER")
    for speaker, own in by_speaker(turns).items():
        name = f"transcription@{speaker}" if speaker else "transcription"
        tier = SubElement(root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="utterance")
        tier.set("PARTICIPANT", speaker or "")
        for turn in own:
            ids = {"ANNOTATION_ID": f"a{len(order) // 2 + 1}"}
            for reference, time in (("TIME_SLOT_REF1", turn.start), ("TIME_SLOT_REF2", turn.end)):
                ids[reference] = slot = f"ts{len(order) + 1}"
                SubElement(
                    order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(milliseconds(time))
                )
            aligned = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ids)
            SubElement(aligned, "ANNOTATION_VALUE").text = text_of(turn)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="utterance", TIME_ALIGNABLE="true")
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def docx(turns: Turns, suffix: str) -> bytes:
    lines = plain(turns, suffix).splitlines()
    body = "".join(f"<w:p><w:r><w:t>{escape(line)}</w:t></w:r></w:p>" for line in lines)
    space = f'xmlns:w="{OPEN_XML}/wordprocessingml/2006/main"'
    document = f"<w:document {space}><w:body>{body}</w:body></w:document>"
    return zipped(WORD_PACKAGE | {"word/document.xml": document})
