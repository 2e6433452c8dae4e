"""The one way from a user's file to text, however it was saved."""

import codecs
import gzip
import io
import unicodedata
import zlib
from pathlib import Path

from fleetsim.errors import InputError

MAX_FILE_BYTES = 500_000_000

# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
}
# Windows-1252 with its five gaps filled, so that different bytes of any code page stay different text.
_LATIN_1_TO_WINDOWS = {b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(0x80, 0xA0)}


def read_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """The file as it is stored."""
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > max_bytes
            data = b"" if too_large else file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    if too_large or len(data) > max_bytes:
        raise InputError(f"{path}: is larger than the limit of {max_bytes / 1e6:g} MB.")
    return data


def decode(data: bytes, source: str, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Unpacked, decoded text with composed accents and plain line ends. `source` is for messages."""
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, source, max_bytes)
    for magic, kind in _NOT_TEXT.items():
        if data.startswith(magic):
            raise InputError(f"{source}: is {kind}, not text. Save it as CSV or plain text.")
    text = _to_unicode(data, source).replace("\ufeff", "").rstrip("\x00\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\x00" in text:
        line = text.count("\n", 0, text.index("\x00")) + 1
        raise InputError(f"{source}, line {line}: holds a NUL byte, so it is damaged or not text.")
    return unicodedata.normalize("NFC", text)


def _gunzip(data: bytes, source: str, max_bytes: int) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            unpacked = file.read(max_bytes + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{source}: is a damaged or incomplete gzip file.") from None
    if len(unpacked) > max_bytes:
        raise InputError(f"{source}: unpacks to more than the limit of {max_bytes / 1e6:g} MB.")
    return unpacked


def _to_unicode(data: bytes, source: str) -> str:
    wide = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    try:
        return data.decode(wide or "utf-8")
    except UnicodeDecodeError:
        if wide:
            raise InputError(f"{source}: is damaged or incomplete {wide.upper()} text.") from None
    return data.removeprefix(codecs.BOM_UTF8).decode("latin-1").translate(_LATIN_1_TO_WINDOWS)


def _unmarked_utf16(data: bytes) -> str | None:
    """Mostly-ASCII UTF-16 has a zero in every other byte."""
    head = data[:2000]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if abs(even - odd) <= len(head) / 4:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
