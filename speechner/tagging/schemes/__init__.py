"""The schemes that make a tree from the tags of sequence labellers."""
