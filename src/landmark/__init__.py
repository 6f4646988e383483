"""Customer predictions that cannot see the future."""

__version__ = "0.1.0"
