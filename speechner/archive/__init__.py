"""An archive of results in one SQLite file: indexing, searching, corrections and the local server."""
