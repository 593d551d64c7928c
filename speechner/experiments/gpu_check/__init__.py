"""`speechner check-gpu`: whether a device trains rightly, and how fast. It needs no corpus and no network."""
