"""The arguments of the commands that work on a run's folder."""

from collections.abc import Sequence
from pathlib import Path

from repro.config.typed import Typed, parse
from repro.errors import InputError, unknown


def folder_and_rest(command: str, words: Sequence[str]) -> tuple[Path, list[str]]:
    if not words:
        raise InputError(f"Name a run's folder: repro {command} DIR")
    return Path(words[0]).expanduser(), list(words[1:])


def folder_and_keys(
    command: str, words: Sequence[str], accepted: Sequence[str]
) -> tuple[Path, Typed]:
    path, rest = folder_and_rest(command, words)
    typed = parse(rest)
    for key in typed:
        if key not in accepted:
            raise unknown(f"key of repro {command}", key, accepted)
    return path, typed
