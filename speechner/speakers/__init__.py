"""Who speaks when: from the voices, from the channels of a call, or from another tool's turns."""
