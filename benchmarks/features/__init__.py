"""Time every feature through every interface that has it, and /predict for every model.

    python -m benchmarks.features [umls] [wn18rr] [large] [--data FOLDER] [--only rest ...]

`large` is a generated graph of 100,000 entities and a million triples. The first run briefly
trains one model of each kind, and keeps them under --models.
"""
