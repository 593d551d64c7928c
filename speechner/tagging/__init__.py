"""Taggers, which give trees to transcripts."""
