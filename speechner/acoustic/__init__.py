"""Features, DeepSpeech2 and its trainer."""
