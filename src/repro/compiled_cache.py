"""Numba's cache of compiled code, such that a fault in it costs time and nothing else.

Numba's public `cache=True` crashes on a damaged file, and misses a change to a function that is
called from another file. This cache uses Numba's internals instead. If one of them goes, the
import or the constructor raises, and `repro.compiled` does without a cache.
"""

import pickle
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


class _CheckedFiles:
    """Stores each entry with its key, and a checksum of the entry and of the source files."""

    def __init__(self, files: Any, source_checksum: int) -> None:
        self.files, self.flush, self.source_checksum = files, files.flush, source_checksum

    def save(self, key: Any, data: Any) -> None:
        content = dumps((key, data))
        self.files.save(key, (zlib.crc32(content, self.source_checksum), content))

    def load(self, key: Any) -> Any:
        checksum, content = self.files.load(key) or (None, b"")
        if checksum != zlib.crc32(content, self.source_checksum):
            return None
        stored_key, data = pickle.loads(content)
        return data if stored_key == key else None


class OptionalCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        folder = Path(function.__code__.co_filename).parent
        self._cache_file: Any = _CheckedFiles(self._cache_file, _source_checksum(folder))

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(Exception):  # a damaged file can raise anything
            return super().load_overload(*arguments)
        with suppress(Exception):
            self.flush()
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


@cache
def _source_checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
