"""Aligning words, for word and character error rates."""
