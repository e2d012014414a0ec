"""What routes of every subject share: parameters, errors, middleware and OpenAPI."""
