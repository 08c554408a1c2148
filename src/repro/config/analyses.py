"""The names of the optional tables and figures."""

from typing import Literal

# fmt: off
AnalysisName = Literal[
    "statistics", "mixes", "by_category", "histograms", "spread", "target_distribution",
    "input_scatter", "profiles", "correlation", "cosine", "components",
    "convergence", "timing", "top_three", "scatter", "series", "relative_errors",
    "error_histograms", "ratios", "taylor", "rec", "score_boxes", "accuracy", "performance_score",
    "uncertainty", "equation", "monotonicity", "importance", "partial_dependence", "shap",
]
# fmt: on
