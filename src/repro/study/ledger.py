"""The files that we wrote in a folder. One that the user has changed is never destroyed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from repro.data.sources import sha256
from repro.errors import InputError
from repro.study.storage import has_checksum, write_atomically


@dataclass(eq=False)
class Ledger:
    """Whoever owns `checksums` stores them, once the writing is done."""

    path: Path
    checksums: dict[str, str]  # by the file's name within `path`
    set_aside: dict[str, str] = field(default_factory=dict)  # the user's files, and their new names

    def intact(self, name: str) -> Path:
        """The file's path, unless it has been changed since it was recorded."""
        if name in self.checksums and not has_checksum(self.path / name, self.checksums[name]):
            raise InputError(f"{self.path / name} is missing, or was changed after it was written.")
        return self.path / name

    def write(self, name: str, content: bytes | Iterable[str]) -> None:
        self._spare_if_edited(name)
        write_atomically(self.path / name, content)
        self.checksums[name] = sha256(self.path / name)

    def remove(self, name: str) -> None:
        file = self.path / name
        if file.resolve().is_relative_to(self.path.resolve()):  # a manifest could name any file
            self._spare_if_edited(name)
            file.unlink(missing_ok=True)
        self.checksums.pop(name, None)

    def remove_stale(self, written: Collection[str], figures: Collection[str]) -> None:
        """Remove an earlier report's tables and figures, unless they were `written` again.

        Those named in `figures` are still right, in whichever format they were drawn.
        """
        for name in sorted(self.checksums.keys() - written):
            folder = name.partition("/")[0]
            if folder == "tables" or (folder == "figures" and Path(name).stem not in figures):
                self.remove(name)

    def _spare_if_edited(self, name: str) -> None:
        file = self.path / name
        if not file.is_file() or has_checksum(file, self.checksums.get(name, "")):
            return
        marks = ("edited" if number == 1 else f"edited {number}" for number in count(1))
        copies = (file.with_stem(f"{file.stem} ({mark})") for mark in marks)
        copy = next(copy for copy in copies if not copy.exists())
        file.rename(copy)
        self.set_aside[name] = copy.relative_to(self.path).as_posix()
