"""Slot and word error rates, with intervals."""
