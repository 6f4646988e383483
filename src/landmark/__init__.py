"""Customer predictions that cannot see the future."""

__version__ = "0.2.0"
