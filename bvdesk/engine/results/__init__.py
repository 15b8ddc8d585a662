"""What a run produces: its steps and notices as typed records, and their columns."""
