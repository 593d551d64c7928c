"""Parakeet, a fast transducer for 25 European languages."""
