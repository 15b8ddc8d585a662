"""The charts of the Draw tab."""
