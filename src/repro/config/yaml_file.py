"""YAML files that users pass around. They are plain data: nothing in them is run or looked up."""

from pathlib import Path
from typing import Any

import yaml

from repro.errors import InputError

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TextLoader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_yaml(path: Path, as_text: bool = False) -> dict[str, Any]:
    """With `as_text`, every value is the text that was written, so 3.10 keeps its last digit."""
    try:
        content = yaml.load(path.expanduser().read_bytes(), _TextLoader if as_text else _Loader)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not plain YAML: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} should hold lines of the form 'key: value'.")
    return content
