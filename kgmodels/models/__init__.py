"""One file per model. A file that defines `MODEL` is in the catalogue with no other edit."""
