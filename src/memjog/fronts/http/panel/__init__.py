"""What the panel needs beyond the API. It is the person's alone, and no part of the versioned contract."""

from memjog.fronts.http.panel import activity, frame, inbox, memories, upkeep

ROUTERS = (frame.router, memories.router, inbox.router, activity.router, upkeep.router)
