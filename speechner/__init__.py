"""Named entities in speech, as trees with times."""

__version__ = "0.1.0"
