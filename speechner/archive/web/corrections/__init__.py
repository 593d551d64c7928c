"""Corrections, as pure functions from a transcript to a transcript. Each raises `Refusal` if it cannot apply."""
