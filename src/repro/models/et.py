"""Extremely randomised trees: all rows in each, and thresholds drawn at random."""

from repro.models.trees import Bagged


class ExtraTrees(Bagged):
    name = "et"
    title = "extremely randomised trees"
    reference = "Geurts et al. 2006"
    splitter = "random"
    bootstrap = False
