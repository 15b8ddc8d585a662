"""Results as charts. A chart is a description, free of Qt, that the window and the exports both draw."""
