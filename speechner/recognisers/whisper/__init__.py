"""Whisper, run by CTranslate2."""
