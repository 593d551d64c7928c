"""The transcript with its tree, and its views."""
