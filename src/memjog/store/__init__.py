"""Where memories live: scopes, project identity, trust, the writer, history and the inbox."""
