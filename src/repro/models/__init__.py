"""Estimators and their compiled kernels. They know nothing of studies."""
