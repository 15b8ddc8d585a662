"""The numba core: arrays in, arrays out. Every call is short and releases the GIL."""
