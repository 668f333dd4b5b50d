"""What the hosts recorded of past runs."""
