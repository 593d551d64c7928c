"""What to mask in a recording, and the record of it."""
