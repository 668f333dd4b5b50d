"""What a model is told about writing cues, surfaces and rules, be it the running agent or the extraction model."""

CUES = """\
Cues bring a memory to mind and are never shown. Give about eight short things that a person might type when it \
matters, without knowing that it exists: requests, symptoms, and the very mistake that it warns of, in everyday words \
and not the memory's own. Then add the few path globs ("db/migrations/**") and command globs ("git push*") that would \
be in play, if it names any."""

SURFACES = """\
A surface delivers a memory that applies only at certain moments: {"on": EVENT, "match": [PATTERN]}. The events are \
read (a file was read; path glob), write (a file is about to change; path glob), pre-command (a command is about to \
run; command glob), command (it has run), error (text in a failed command's output) and prompt (a phrase). write and \
pre-command interrupt the agent. Most memories need none. Use only paths and commands that the memory is about."""

RULES = """\
Propose a rule only where the text plainly orders or forbids something that shows in a command, a file or the end of a \
turn, and never with a guessed command. Most memories call for none."""
