"""Finding and opening source files, loose or inside archives.

Archives are read in place and never unpacked, so a read-only folder works and no archive can write anywhere.
"""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from data_prep.errors import InputError, blame

DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError)
DAMAGED_ADVICE = "The archive is damaged: delete it and fetch it again."


class SourceFile(NamedTuple):
    """A file on disk, or the member `member` of the archive at `path`."""

    path: Path
    member: str = ""

    @property
    def name(self) -> str:
        """The file's own name, without its folders or its archive."""
        return PurePosixPath(self.member).name or self.path.name

    def __str__(self) -> str:
        return f"{self.member} in {self.path}" if self.member else str(self.path)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """Open the file as bytes, in a `with` block. A damaged archive is an `InputError`."""
        with blame(self, *DAMAGED, advice=DAMAGED_ADVICE), ExitStack() as stack:
            if not self.member:
                stream: IO[bytes] | None = self.path.open("rb")
            elif self.path.suffix.lower() == ".zip":
                stream = stack.enter_context(zipfile.ZipFile(self.path)).open(self.member)
            else:
                stream = stack.enter_context(tarfile.open(self.path)).extractfile(self.member)
            assert stream is not None  # `contents` lists regular files only.
            yield stack.enter_context(stream)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Open the file as UTF-8 text, in a `with` block. A byte order mark, as Excel writes, is passed over."""
        advice = 'Save it as UTF-8 text (in Excel: "CSV UTF-8").'
        with blame(self, UnicodeDecodeError, advice=advice), self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig")


def contents(path: Path) -> list[SourceFile]:
    """The files in an archive, or the file itself if it is not one."""
    with blame(path, *DAMAGED, advice=DAMAGED_ADVICE):
        if path.name.lower().endswith(".zip"):
            with zipfile.ZipFile(path) as zipped:
                return [SourceFile(path, entry.filename) for entry in zipped.infolist() if not entry.is_dir()]
        if path.name.lower().endswith((".tgz", ".tar.gz")):
            with tarfile.open(path) as tarred:
                return [SourceFile(path, entry.name) for entry in tarred if entry.isfile()]
    return [SourceFile(path)]


def files_in(folder: Path) -> list[Path]:
    """Every file below `folder`, but for the hidden ones that file managers leave."""
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


class Folder:
    """The files below a folder, by name. A loose file wins over its copy in an archive."""

    def __init__(self, path: Path) -> None:
        self.path = path
        found = [file for path in files_in(path) for file in contents(path) if not file.name.startswith(".")]
        self.files = {file.name.lower(): file for file in sorted(found, key=lambda file: not file.member)}

    def matching(self, pattern: str) -> list[SourceFile]:
        """The files whose lower-case names fit a pattern such as `*.csv`, in order of name."""
        return [file for name, file in sorted(self.files.items()) if fnmatch(name, pattern)]

    def require(self, pattern: str) -> list[SourceFile]:
        """As `matching`, but finding none is an `InputError`."""
        if files := self.matching(pattern):
            return files
        raise InputError(f"{self.path} has no file named {pattern}. Put it there, loose or in its archive.")
