"""Keeping memory true: checks and their repairs, and forgetting for good."""
