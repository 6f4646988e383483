"""Proposes a project for raw exports: how to read them, and what to predict."""
