"""Turns NumPy formulas on clouds into compiled loops, so that no formula is written twice."""
