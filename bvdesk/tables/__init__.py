"""Users' tables: from a file to typed columns."""
