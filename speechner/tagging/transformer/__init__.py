"""The transformer tagger: adapters and a head per level over a pretrained encoder."""
