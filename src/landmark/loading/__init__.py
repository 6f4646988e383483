"""Reads a model's inputs, and a task's rows for learning, from the warehouse."""
