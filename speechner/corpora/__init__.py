"""The manifest, and one reader per format."""
