"""Fitting the confidence, by hiding facts and learning to tell them from other triples.

A tenth of the facts is hidden, each independently of its mirror, up to six times over. The first
network reads the paths of one and two steps between a triple's ends, how many answers each end has
already, whether entities with such relations usually have this one, and what entities with the same
neighbours have.

The second corrects it by the model's scores from both ends. It learns from facts that the weights
never saw: valid, and for a refitted run test too. With fewer than 50 of those it is left out. For
`evidence` it reads the base's scores.
"""
