"""Learning from conversations: what is read, which model is asked, what it may cost, and what is kept."""
