"""Using trained models: predictions, aliases, discoveries and exports."""
