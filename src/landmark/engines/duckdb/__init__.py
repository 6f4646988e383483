"""Landmark on DuckDB."""
