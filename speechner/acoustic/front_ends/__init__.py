"""What turns samples into the inputs of the network: a spectrogram, or a pretrained encoder."""
