"""From YAML and typed keys to a validated study. The only package that imports Hydra."""
