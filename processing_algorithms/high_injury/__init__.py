"""The corridors that hold most of the harm."""
