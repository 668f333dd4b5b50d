"""What rules and delivery share: the events of a run, its state, and the frame in which a model is spoken to."""
