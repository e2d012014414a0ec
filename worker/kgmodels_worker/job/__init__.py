"""What runs in a job's own process. Only this part of the worker imports torch."""
