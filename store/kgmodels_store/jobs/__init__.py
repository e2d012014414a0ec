"""What every kind of job shares: leases, workers and their wake-ups."""
