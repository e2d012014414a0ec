"""Training an evidence model: its base, then its rules and its re-ranker."""
