"""Questions of several steps: from conditions to a tree, its search, and answers by name."""
