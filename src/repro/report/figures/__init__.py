"""Drawing: marks on one pair of axes, and the layout of panels into files."""
