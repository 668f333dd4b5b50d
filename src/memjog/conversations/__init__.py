"""Past conversations on every host: keeping their text, finding it again, and handing one on to another agent."""
