"""The metrics of other evaluation campaigns."""
