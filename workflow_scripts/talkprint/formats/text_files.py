"""Turn the bytes of a text file into text, in the encodings that editors and spreadsheets save."""

import io
from contextlib import suppress
from pathlib import Path

from talkprint.errors import UserError

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


def decode(content: bytes, place: object) -> str:
    """Return the text, or refuse the file with the line of its first stray byte."""
    if b"\0" not in content:  # which nearly all UTF-16 has
        with suppress(UnicodeDecodeError):
            return content.decode().removeprefix("\ufeff")
    import chardet

    # Without the line ends, a final Windows-1252 letter passes for the start of a UTF-8 one.
    whole = content + b"\n\n"
    found = chardet.detect(
        whole, max_bytes=len(whole), include_encodings=ENCODINGS, no_match_encoding="utf-8"
    )
    try:
        if found["encoding"] == "Windows-1252":
            _refuse_mojibake(content)
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise UserError(
            f"{place}, line {line}: the byte 0x{error.object[error.start]:02X} is not valid here, "
            "so the file is not wholly UTF-8, UTF-16 or Windows-1252. Correct that character, or "
            "export the file again as UTF-8."
        ) from None


def _refuse_mojibake(content: bytes) -> None:
    """Raise if UTF-8 characters are as many as stray bytes: Windows-1252 would garble them all."""
    valid = content.decode("utf-8", "ignore")
    strays = len(content.decode("utf-8", "replace")) - len(valid)
    if len(valid) - len(valid.encode("ascii", "ignore")) >= strays:
        content.decode("utf-8")


def decode_lines(content: bytes, place: object) -> list[str]:
    return io.StringIO(decode(content, place), newline=None).readlines()


def read_lines(path: Path) -> list[str]:
    try:
        with io.FileIO(path) as file:  # half the cost of a buffered file, where it is short
            content = file.readall()
    except OSError as error:
        raise UserError(
            f"{path} is not a file that can be read ({error.strerror}). Correct the path."
        ) from None
    return decode_lines(content, path)
