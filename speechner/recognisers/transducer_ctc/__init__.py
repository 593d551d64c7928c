"""An end-to-end model made of a frozen Parakeet and a word head."""
