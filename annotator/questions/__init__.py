"""The queue, leases, answers and decisions."""
