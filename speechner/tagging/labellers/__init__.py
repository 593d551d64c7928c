"""Sequence labellers, which give each word one tag."""
