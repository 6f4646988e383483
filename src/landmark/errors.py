"""The error that Landmark stops with when the user can put the matter right."""


class Refusal(Exception):
    """Its message names the place, the cause and the remedy."""
