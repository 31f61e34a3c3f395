"""The tables in a file, an archive or a folder, as bytes. Nothing is unpacked to the disk."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ..errors import InputError
from ..limits import MAX_IMPORT_BYTES, MAX_IMPORT_FILE_BYTES, MAX_IMPORT_FILES
from ..progress import Progress

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_TABLES = (".csv", ".txt", ".tsv", ".tab", *SPREADSHEETS)
_BLOCK = 2**22
_DAMAGE = OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error


@dataclass(frozen=True)
class File:
    """A table's file, which may lie in an archive, and how to open its bytes."""

    name: str
    """For messages: the path below the chosen folder, then the path within the archive."""
    path: Path
    suffix: str
    open: Callable[[], Any]


def find_files(path: Path) -> list[File]:
    """The tables in a file, an archive or a folder and its subfolders, by name."""
    if not path.exists():
        raise InputError(f"There is no file or folder '{path}'.")
    if path.is_dir():
        wanted = (*_TABLES, ".zip", ".gz")
        found = (p for p in path.rglob("*") if _is_listed(p.relative_to(path).as_posix(), wanted))
        paths = sorted(islice(filter(Path.is_file, found), MAX_IMPORT_FILES + 1))
        files = [file for p in paths for file in _files_in(p, p.relative_to(path).as_posix())]
    else:
        files = _files_in(path, path.name)
    if not files:
        raise InputError(f"{path.name} holds no table. Tables end in {', '.join(_TABLES)}.")
    if len(files) > MAX_IMPORT_FILES:
        raise InputError(
            f"{path.name} holds more than {MAX_IMPORT_FILES:,} tables, which is the limit."
        )
    return files


class Unpacker:
    """Counts what really comes out, since an archive can lie about its size."""

    def __init__(self) -> None:
        self._total = 0

    def read(self, file: File, progress: Progress) -> bytes:
        """A file's bytes. It stops at the size limit for one table, or for all together."""
        with _naming(file.name), file.open() as stream:
            data = b"".join(self._blocks(stream, file.name, progress))
        if file.suffix in SPREADSHEETS and data.startswith(b"PK"):  # These are archives too.
            with _naming(file.name), zipfile.ZipFile(io.BytesIO(data)) as book:
                self._count(file.name, 0, sum(part.file_size for part in book.infolist()))
        return data

    def _blocks(self, stream: IO[bytes], name: str, progress: Progress) -> Iterator[bytes]:
        size = 0
        while block := stream.read(_BLOCK):
            progress.check_cancel()
            self._count(name, size, len(block))
            size += len(block)
            yield block

    def _count(self, name: str, before: int, more: int) -> None:
        self._total += more
        _check_size(name, before + more)
        if self._total > MAX_IMPORT_BYTES:
            raise InputError(
                f"The tables up to {name} hold more than {MAX_IMPORT_BYTES / 1e9:g} GB unpacked, "
                "which is the limit. Import fewer at a time."
            )


def _files_in(path: Path, name: str) -> list[File]:
    suffix = path.suffix.lower()
    if suffix == ".gz":
        return [File(name, path, Path(path.stem).suffix.lower(), partial(gzip.open, path))]
    if suffix != ".zip":
        _check_size(name, path.stat().st_size)
        return [File(name, path, suffix, partial(path.open, "rb"))]
    with _naming(name), zipfile.ZipFile(path) as archive:
        members = [m for m in archive.infolist() if _is_listed(m.filename, _TABLES)]
    files = []
    for member in sorted(members, key=lambda member: member.filename):
        title, suffix = f"{name}/{member.filename}", PurePosixPath(member.filename).suffix.lower()
        _check_size(title, member.file_size)
        files.append(File(title, path, suffix, partial(_open_member, path, member)))
    return files


@contextmanager
def _open_member(path: Path, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    # These unpack block by block. Python unpacks the other methods without any bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("its compression is not the usual one. Unpack it first")
    if member.flag_bits & 1:
        raise zipfile.BadZipFile("it has a password. Unpack it first")
    with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
        yield stream


def _is_listed(name: str, suffixes: tuple[str, ...]) -> bool:
    """Hidden files, and Office's lock files, are not tables."""
    hidden = any(part.startswith((".", "~$")) for part in name.split("/"))
    return name.lower().endswith(suffixes) and not hidden


def _check_size(name: str, size: int) -> None:
    if size > MAX_IMPORT_FILE_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_IMPORT_FILE_BYTES / 1e6:g} MB unpacked, which is the "
            "limit for one table. Import it in parts, such as one file for each year."
        )


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{name} cannot be read: {error}.") from None
