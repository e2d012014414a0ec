"""Users' files to named triples: `sources` finds the files, and the rest read one each."""
