"""What a run produces, as typed records, and their wording."""
