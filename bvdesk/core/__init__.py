"""What every layer uses: errors, settings, cancelling, and reading and writing files."""
