"""Where entity vectors come from: a table, or messages passed over the training graph."""
