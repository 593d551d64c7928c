"""The rules of French."""
