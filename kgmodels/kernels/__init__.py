"""The few loops where the time goes, written once per measure rather than once per model."""
