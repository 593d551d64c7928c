"""CTC units, and the searches that turn posteriors into transcripts."""
