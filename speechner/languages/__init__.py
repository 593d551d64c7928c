"""One table of languages, and the rules of each."""
