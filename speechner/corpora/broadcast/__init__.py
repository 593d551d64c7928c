"""Broadcast corpora such as ETAPE: a show is a recording, a timed transcript, and a text with trees."""
