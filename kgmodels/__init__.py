"""Link prediction on knowledge graphs."""
