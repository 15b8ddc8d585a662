"""Reading handwritten digits: from ink to an answer."""
