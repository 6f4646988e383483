"""Scores the current rows with the models that serve."""
