"""Holds the plugin that users' profiles name as `landmark.serving.plugin`."""
