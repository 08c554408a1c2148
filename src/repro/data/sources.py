"""Where a named data set's file is, and whether a table is one of our synthetic stand-ins."""

import hashlib
import os
from pathlib import Path

import numpy as np
import pandas as pd

from repro.errors import InputError
from repro.resources import DATASETS

STAND_INS = sorted(DATASETS.glob("*_synthetic.csv"))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(name: str, url: str, checksum: str) -> Path:
    """A third party's table: from REPRO_DATA_DIR or the user's cache, or else downloaded there."""
    import pooch  # slow to import, and most runs never need it

    folder = Path(os.environ.get("REPRO_DATA_DIR") or pooch.os_cache("hybrid-repro")).expanduser()
    path = folder / name
    remedy = (
        f"Download {url} and save it as {path}, or set REPRO_DATA_DIR to a folder that holds "
        f"{name}. Its SHA-256 is {checksum}."
    )
    if path.exists():
        # pooch would replace the file, which may be the user's own edited copy.
        if sha256(path) != checksum:
            raise InputError(f"{path} has the wrong checksum. {remedy}")
        return path
    try:
        return Path(pooch.retrieve(url, f"sha256:{checksum}", fname=name, path=folder))
    except ValueError:
        raise InputError(f"The download of {name} has the wrong checksum. {remedy}") from None
    except OSError:
        raise InputError(f"{name} could not be downloaded. Are you offline? {remedy}") from None


def is_stand_in(target: np.ndarray) -> bool:
    """Judged by the target's values, so a re-saved, renamed or reordered copy is still known."""
    for path in STAND_INS:
        known = np.sort(pd.read_csv(path).iloc[:, -1].to_numpy(float))
        if len(known) == len(target) and np.allclose(known, np.sort(target), rtol=1e-9, atol=0):
            return True
    return False
