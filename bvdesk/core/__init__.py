"""What every layer uses: errors, settings, samples, cancelling, and reading and writing files."""
