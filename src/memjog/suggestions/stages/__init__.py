"""The stages of `/memjog suggest`. Each is a module that says what the agent is to do, and gives it the material."""

from __future__ import annotations

from memjog.suggestions.stages import cues, history, rules, tidy
from memjog.suggestions.stages.stage import SuggestStage

STAGES: dict[str, SuggestStage] = {"rules": rules, "history": history, "tidy": tidy, "cues": cues}
"""In the order in which they are done."""
