"""Tables, and plain functions over them."""
