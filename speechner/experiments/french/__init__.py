"""The `french` recipe, which builds the shipped tagger."""
