"""Spelling names right, whichever recogniser heard them: as a list has them, and alike at each mention."""
