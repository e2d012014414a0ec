"""Fitting the confidence, by hiding facts and learning to tell them from other triples."""
