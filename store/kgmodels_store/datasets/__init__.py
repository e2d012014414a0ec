"""Named graphs, and what is cached about them."""
