"""Learns from campaigns with a randomised holdout whom a contact changes."""
