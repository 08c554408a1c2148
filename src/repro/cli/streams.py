"""Standard output and error, which behave alike on every system when they are redirected."""

import errno
import io
import re
import sys
from typing import Any, TextIO

_READER_HAS_GONE = (errno.EPIPE, errno.EINVAL)  # the second is how Windows says it


class _Redirected(io.FileIO):
    def write(self, data: Any) -> int:
        """Whoever was reading may have gone, as `head` does. The command goes on without them."""
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_HAS_GONE:
                raise
            return len(data)


def printable(text: str) -> str:
    """Without the control characters of a file's name, which could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def prepare_streams() -> None:
    """Streams that a calling program has put in their place are left alone."""
    if sys.stdout and sys.stdout is sys.__stdout__:
        sys.stdout = _prepared(sys.stdout)
    if sys.stderr and sys.stderr is sys.__stderr__:
        sys.stderr = _prepared(sys.stderr)


def _prepared(stream: Any) -> TextIO:
    if stream.isatty():
        stream.reconfigure(errors="replace")  # an old terminal may have no σ
        return stream
    stream.flush()
    file = io.BufferedWriter(_Redirected(stream.fileno(), "w", closefd=False))
    # Windows would use its code page, in which many names of columns and folders cannot be written.
    return io.TextIOWrapper(file, "utf-8", errors="replace", line_buffering=True)
