"""Where memories live: scopes, project identity, trust, the writer and history."""
