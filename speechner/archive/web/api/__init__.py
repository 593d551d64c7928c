"""The HTTP API, which docs/api.md describes. Each file holds the routes of one job."""
