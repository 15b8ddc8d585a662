"""How learners are evaluated: the protocol, and its implementation for a truth that is known."""
