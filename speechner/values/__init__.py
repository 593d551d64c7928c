"""Rules that follow a tagger: they find dictated personal details, and say what entities stand for."""
