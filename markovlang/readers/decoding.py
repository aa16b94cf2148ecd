"""From a file on disk to its text, whatever it was saved with."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from markovlang.language import limits
from markovlang.language.diagnostics import Diagnostic, GameError, Source, Span, mistake, warning

_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = {
    "cp1252": "Windows-1252 (Western European)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp932": "Shift JIS (Japanese)",
    "gb18030": "GB 18030 (Chinese)",
}
_PRIOR = {"cp1252": 5}
"""A few letters fit several code pages about equally well. Another must then fit far better than the commonest."""
_UTF8_LETTER = "[\xa0-\u017f\u0370-\u04ff\u2000-\ud7ff]"
"""What the bytes of a code page hardly ever spell by accident."""
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_DOCUMENTS = (b"PK\x03\x04\x14\x00", b"\xd0\xcf\x11\xe0")
"""How the files of office programs start."""
_SAVE_HINTS = {
    "game": "save the game as plain text, in UTF-8",
    "matrix": "save the sheet as `.xlsx`, or as CSV in UTF-8",
}
_SIZE_HINTS = {
    "game": "let rules and comprehensions work out what long tables spell out",
    "matrix": "leave the cells that are 0 empty, or write fewer digits",
}


def file_mistake(name: str, message: str, hint: str | None = None) -> GameError:
    """Makes the error for a mistake that concerns a file as a whole."""
    return mistake("unsupported-format", Source(name, "").whole(), message, hint)


def too_large(name: str, holding: str = "game") -> GameError:
    """Makes the error for a file beyond the limit on size. `holding` is "game" or "matrix"."""
    message = f"this file is too large: the limit for a {holding} file is {_most_bytes(holding) / 1e6:g} MB"
    return file_mistake(name, message, _SIZE_HINTS[holding])


def _most_bytes(holding: str) -> int:
    return limits.FILE_BYTES if holding == "game" else limits.MATRIX_BYTES


@dataclass(frozen=True)
class FileText:
    """The text of a file, and what was assumed in order to read it."""

    text: str
    encoding: str = "utf-8"
    notes: tuple[Diagnostic, ...] = ()


def read_text(path: Path, name: str, holding: Literal["game", "matrix"] = "game") -> FileText:
    """Reads and decodes a file, which messages call `name`.

    Raises `GameError` if it is missing, too large or not text.
    """
    data = read_bytes(path, name, holding)
    if data.startswith(_DOCUMENTS):
        raise file_mistake(name, "this is a binary file, such as a workbook or a document", _SAVE_HINTS[holding])
    try:
        text, encoding = _decode(data)
    except UnicodeDecodeError:
        raise file_mistake(
            name, "this file is not text in any encoding that can be read", _SAVE_HINTS[holding]
        ) from None
    start = text[: limits.FILE_BYTES]
    if "\x00" in text or len(_CONTROL.findall(start)) > 2 + len(start) // 100:
        raise file_mistake(name, f"this is a binary file, not the text of a {holding}", _SAVE_HINTS[holding])
    if encoding not in _CODE_PAGES:
        return FileText(text, encoding)
    as_utf8 = data.decode(errors="replace")
    if len(re.findall(_UTF8_LETTER, as_utf8)) >= as_utf8.count("\ufffd"):
        message = "this file is in UTF-8, but this character is not, and could not be read"
        note = warning("assumption", _first("\ufffd", as_utf8, name), message, "type it again, and save the file")
        return FileText(as_utf8, notes=(note,))
    message = f"this file is not in Unicode, so its encoding was taken to be {_CODE_PAGES[encoding]}"
    hint = "if its letters look wrong here, save it in UTF-8"
    return FileText(text, encoding, (warning("assumption", _first(r"[^\0-~]", text, name), message, hint),))


def _first(pattern: str, text: str, name: str) -> Span:
    source = Source(name, with_plain_line_ends(text))
    match = re.search(pattern, source.text)
    return Span(source, *(match.span() if match else (0, 0)))


def with_plain_line_ends(text: str) -> str:
    """Text without a byte-order mark or an end-of-file mark, whose lines end in a bare line feed."""
    text = text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n")
    for line_end in "\r\x85\u2028\u2029":
        text = text.replace(line_end, "\n")
    return text


def read_bytes(path: Path, name: str, holding: Literal["game", "matrix"]) -> bytes:
    """Reads a file, which messages call `name`. Raises `GameError` if it is missing or too large."""
    most = _most_bytes(holding)
    try:
        if path.is_dir():
            raise file_mistake(name, "this is a folder, not a game file", "name a `.yaml` file in it")
        with path.open("rb") as file:
            data = file.read(most + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise file_mistake(name, "there is no such file", "check its name and its folder") from None
    except OSError as error:
        reason = (error.strerror or "the system refuses").lower()
        raise file_mistake(name, f"this file cannot be read: {reason}", "check its name and permissions") from None
    if len(data) > most:
        raise too_large(name, holding)
    return data


def _decode(data: bytes) -> tuple[str, str]:
    """Gives the text and its encoding. UTF-8 needs no detector, which takes longer to load than a game to solve."""
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode(), "utf-8"
    import chardet

    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    candidates = (*_UNICODE, *_CODE_PAGES)
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data), compat_names=False, include_encodings=candidates
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR.get(guess["encoding"] or "", 1))
    # No encoding is given for a binary file, whose control characters the caller reports.
    encoding = best["encoding"] or "utf-8"
    return data.decode(encoding), encoding
