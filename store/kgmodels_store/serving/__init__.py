"""Using trained models: aliases, the choice of a run, and discoveries."""
