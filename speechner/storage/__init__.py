"""Atomic writes, locks, model folders and downloads."""
