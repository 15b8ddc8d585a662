"""How learners are judged: one protocol, with an implementation for a known truth and one for held-out rows."""
