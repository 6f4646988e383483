"""Decides which tasks are trained in a build, trains them, and judges the new models."""
