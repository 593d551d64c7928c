"""The `etape` recipe on synthetic speech, for those who have no licensed corpus."""
