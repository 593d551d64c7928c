"""The loop, checkpoints, devices, batches and optimisers that every network shares."""
