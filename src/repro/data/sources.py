"""Where a named data set's file is, and whether a table is one of our synthetic stand-ins."""

import hashlib
import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from repro.data.table import Table
from repro.errors import InputError
from repro.resources import DATASETS

STAND_INS = sorted(DATASETS.rglob("*_synthetic.csv"))  # with those of earlier releases
_RETRIES = 2
_PATIENCE = 20  # seconds of silence
_CONFIRMING_COLUMNS = 2
_RESTATED = 0.999  # no measured column follows the noise of a made-up one so closely


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(name: str, url: str, checksum: str) -> Path:
    """A third party's table: from REPRO_DATA_DIR or the user's cache, or else downloaded there."""
    import pooch  # slow to import, and most runs never need it
    import requests

    if Path(name).name != name:
        raise InputError(f"With download, path is the name to save the file as, not {name}.")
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
    pooch.get_logger().setLevel("WARNING")  # or it prints each download
    source = pooch.create(
        folder, "", urls={name: url}, registry={name: checksum}, retry_if_failed=_RETRIES
    )
    try:
        source.fetch(name, downloader=pooch.HTTPDownloader(timeout=_PATIENCE))
    except requests.HTTPError as error:
        cause = f"the server answered {error.response.status_code} {error.response.reason}"
    except requests.exceptions.SSLError:
        cause = "the server's certificate is not trusted"
    except (requests.ConnectionError, requests.Timeout):
        cause = "the server does not answer, so you may be offline"
    except requests.RequestException as error:
        cause = f"the transfer failed ({type(error).__name__})"
    except ValueError:
        cause = "it has the wrong checksum"
    except OSError as error:
        cause = f"{folder} cannot be written to ({error.strerror or 'no permission'})"
    else:
        path.chmod(0o644)  # pooch leaves it private, and colleagues may share the folder
        return path
    raise InputError(f"{name} could not be downloaded: {cause}. {remedy}")


def is_stand_in(table: Table) -> bool:
    """Whether most of a table's rows are a stand-in's, in any order and under any names."""
    numbers = _numbers(table.frame)
    for known in _stand_ins():
        targets = np.flatnonzero(np.isin(numbers, known[:, -1]).mean(axis=0) > 0.5).tolist()
        shared = max((_shared_rows(numbers, column, known) for column in targets), default=0)
        if shared > len(numbers) / 2 or _is_restated(numbers, known):
            return True
    return False


@cache
def _stand_ins() -> list[np.ndarray]:
    return [_numbers(pd.read_csv(path)) for path in STAND_INS]


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    """In single precision, so that the last digits of a re-saved file do not count."""
    with np.errstate(over="ignore"):
        return frame.select_dtypes("number").to_numpy(np.float32)


def _is_restated(numbers: np.ndarray, known: np.ndarray) -> bool:
    """Whether `numbers` are the `known` rows in their order, rounded or in other units."""
    if len(numbers) != len(known):
        return False
    with np.errstate(invalid="ignore", divide="ignore"):
        r = np.corrcoef(known.T, numbers.T)[: known.shape[1], known.shape[1] :]
    is_held = np.nan_to_num(r).max(axis=1) > _RESTATED
    return bool(is_held[-1] and is_held[:-1].sum() >= _CONFIRMING_COLUMNS)


def _shared_rows(numbers: np.ndarray, column: int, known: np.ndarray) -> int:
    """How many rows have a `known` row's target in `column`, and two of its inputs elsewhere.

    Inputs alone prove nothing, since a stand-in may copy a paper's real mix designs.
    """
    mine, theirs = np.nonzero(numbers[:, column, None] == known[:, -1])
    free, unmatched = set(range(numbers.shape[1])) - {column}, set(range(known.shape[1] - 1))
    if not free:
        return 0
    for _ in range(min(_CONFIRMING_COLUMNS, len(free))):
        agree = {(a, b): numbers[mine, a] == known[theirs, b] for a in free for b in unmatched}
        _, a, b = max((len(np.unique(mine[same])), *pair) for pair, same in agree.items())
        mine, theirs = mine[agree[a, b]], theirs[agree[a, b]]
        free, unmatched = free - {a}, unmatched - {b}
    return len(np.unique(mine))
