"""Keeping memory true: checks and their repairs, suggested surfaces, and forgetting for good."""
