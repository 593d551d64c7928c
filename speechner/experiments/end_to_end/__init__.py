"""The `end-to-end` recipe, which builds the shipped end-to-end model."""
