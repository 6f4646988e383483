"""Every model that was trained, what became of it, and which one serves each task."""
