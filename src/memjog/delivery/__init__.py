"""What reaches an agent and when: the briefing, surfaces, jogs and their receipts."""
