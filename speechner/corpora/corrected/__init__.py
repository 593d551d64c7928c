"""Files that come back from an annotation tool."""
