"""The recipes of Dinarelli et al. (2017): slot filling, with each tagger trained from several seeds."""
