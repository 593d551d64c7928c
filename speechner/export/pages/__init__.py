"""Pages that work offline, as one HTML file each."""
