"""The window's state and logic, without Qt. Start at `assembly.py`, which builds the controllers and says what each does."""
