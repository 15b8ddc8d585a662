"""From a result, or a drawing, to the descriptions of its charts."""
