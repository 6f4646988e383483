"""Loads data for the learning library, keeps state, and publishes."""
