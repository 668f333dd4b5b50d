"""Whether a tool call could call for any mention. Most cannot, and end before the rest is imported."""

from __future__ import annotations

from memjog.delivery import cue_matches, instructions
from memjog.memory.actions import CallTool
from memjog.memory.text import ends
from memjog.runs.state import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.index.catalog import Catalog
    from memjog.rules.calls import Call
    from memjog.runs.events import AfterCall
    from memjog.runs.state import Context

MOST_JOGS_PER_TURN = 3

_ERROR_END = 250
"""Of a longer error, this many characters at each end are looked at."""
_SIGNS_OF_FAILURE = ("error", "fail", "fatal", "traceback", "exception", "denied", "refused", "not found", "no such")


def is_routine(catalog: Catalog, event: AfterCall, call: Call, context: Context) -> bool:
    """True only if there is sure to be nothing to say. The catalog has been glanced at."""
    workspace, progress = catalog.workspace, context.state(Progress)
    if progress.briefing == "owed" or progress.task_waits or (event.opens and progress.briefing != "given"):
        return False
    if workspace.project and workspace.project.root not in progress.roots:
        return False
    if instructions.newly_touched(workspace, call, context.instruction_folders):
        return False
    return not _may_concern_a_memory(catalog, event, call, context)


def _may_concern_a_memory(catalog: Catalog, event: AfterCall, call: Call, context: Context) -> bool:
    """False only if no surface can match the call, nothing can be jogged, and it has read no memory."""
    if event.failed or error_of(event) or _may_read_a_memory(call):
        return True
    if event.failed is None and catalog.surfaces("error", None):
        return True
    if catalog.surfaces("read", call.path_text) or (call.line and catalog.surfaces("command", call.command_text)):
        return True
    return catalog.workspace.settings.jogs and _may_jog(catalog, call, context)


def _may_jog(catalog: Catalog, call: Call, context: Context) -> bool:
    progress = context.state(Progress)
    if progress.jogs >= MOST_JOGS_PER_TURN:
        return False
    found = cue_matches.candidates_of(catalog, call)
    cards = catalog.cards_by_id({id for id, _, _ in found})
    lacking = {card.id for card in cards if card.ambient and not context.has_line(card)}
    matches = cue_matches.of_call(call, [candidate for candidate in found if candidate[0] in lacking])
    return not cue_matches.marks(*matches).issubset(progress.passed_over)


def _may_read_a_memory(call: Call) -> bool:
    """By memjog's tool or command, or as a file."""
    if isinstance(call.action, CallTool) and call.action.name.startswith("memjog/"):
        return True
    is_named_by_command = "memjog" in call.line or (".md" in call.line and "memory" in call.line)
    return is_named_by_command or any(path.endswith(".md") for path in call.named_reads)


def error_of(event: AfterCall) -> str:
    """The ends of what a failed call printed. Where the host does not say whether it failed, its last words must."""
    output = event.output
    looks_failed = event.failed is None and any(sign in output[-_ERROR_END:].lower() for sign in _SIGNS_OF_FAILURE)
    if not (event.failed or looks_failed):
        return ""
    return ends(output, 2 * _ERROR_END)
