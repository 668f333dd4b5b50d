"""What a memory cites in its project, and whether that is still there."""
