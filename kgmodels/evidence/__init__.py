"""Re-ranking a base model with paths through the training graph, which also explain answers."""
