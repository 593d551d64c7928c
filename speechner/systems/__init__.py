"""Whole systems, from audio to trees."""
