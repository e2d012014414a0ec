import random

QUESTION = {"head": "e0", "relation": "next"}
"""A prediction that the small graph can answer."""


def small_triples(prefix="e", entities=30):
    """A graph that trains in milliseconds, and that a model can learn."""
    steps = {"next": 1, "skips": 2, "previous": -1, "opposite": entities // 2}
    triples = [
        (f"{prefix}{number}", relation, f"{prefix}{(number + step) % entities}")
        for number in range(entities)
        for relation, step in steps.items()
    ]
    triples += [
        (f"{prefix}{n}", "kin", f"{prefix}{m}")
        for n in range(entities)
        for m in range(n % 5, entities, 5)
    ]
    random.Random(0).shuffle(triples)
    return {"train": triples[40:], "valid": triples[:20], "test": triples[20:40]}


def small_files(prefix="e", entities=30):
    """The same graph as the parts of an upload."""
    return {
        split: "".join("\t".join(triple) + "\n" for triple in triples)
        for split, triples in small_triples(prefix, entities).items()
    }


def false_file(relation, prefix="e"):
    """Twenty triples that the small graph does not hold."""
    return "".join(f"{prefix}{n}\t{relation}\t{prefix}{n + 7}\n" for n in range(20))
