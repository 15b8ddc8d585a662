"""The state that the window shows, and what changes it. No widget is known here."""
