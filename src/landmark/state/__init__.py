"""What outlives a build, and the life cycle of a run: open, compare, publish."""
