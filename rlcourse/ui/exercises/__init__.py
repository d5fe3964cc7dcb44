"""The coding exercises: one module for each notebook, whose ``EXERCISES`` maps names to ``Exercise``s."""
