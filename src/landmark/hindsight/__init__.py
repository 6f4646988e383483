"""Searches a project's fields and attributes for hindsight, for the build and for `landmark check` alike."""
