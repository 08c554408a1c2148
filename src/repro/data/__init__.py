"""Read, describe, split and preprocess tables."""
