"""What the service answers with. Each class mirrors the OpenAPI schema of the same name."""
