"""The mathematics: how each loss splits into terms, and the running moments that they come from."""
