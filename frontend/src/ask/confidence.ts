export const CONFIDENCE =
  "Confidence is the chance that a fact which the graph lacks is one of its missing facts, assuming that the graph lacks about a tenth of its facts, at random.";
