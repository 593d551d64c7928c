"""The slot error rate, as the official scorer computes it."""
