"""The chance that a triple which a graph lacks is one of its missing facts."""
