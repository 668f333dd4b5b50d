"""Which changes wait for the person, and how they are proposed and reviewed."""
