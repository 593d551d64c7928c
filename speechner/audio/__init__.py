"""Reading audio, finding speech in it, and cutting it at pauses."""
