"""Estimating and loading n-gram language models."""
