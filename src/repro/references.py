"""The works that families and optimizers cite. A report lists those that its study used."""

import tomllib
from pathlib import Path

# Each full citation, by the short `reference` that a sentence gives.
CITATIONS: dict[str, str] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
