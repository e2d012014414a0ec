"""Users' files are parsed in child processes, so that no input can take the API down."""
