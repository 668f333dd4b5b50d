"""`suggest`: drawing memories, cues and rules from what a person already has."""
