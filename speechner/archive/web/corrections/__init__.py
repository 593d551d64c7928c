"""Corrections, as pure functions on a transcript. Each raises `Refusal` if it cannot apply."""
