"""What a model is told about writing cues, surfaces and rules, be it the running agent or the extraction model."""

CUES = """\
Cues bring a memory to mind and are never shown. Give about eight short things that a person might type when it \
matters, without knowing that it exists: requests, symptoms, and the very mistake that it warns of, in everyday words \
and not the memory's own. Then add the few path globs ("db/migrations/**") and command globs ("git push*") that would \
be in play, if it names any. For a line of an instruction file, two cues are enough."""

SURFACES = """\
A surface delivers a memory that applies only at certain moments: {"on": EVENT, "match": [PATTERN]}. The events are \
read (a file was read; path glob), write (a file is about to change; path glob), pre-command (a command is about to \
run; command glob), command (it has run), error (text in a failed command's output) and prompt (a phrase). write and \
pre-command interrupt the agent. Most memories need none. Use only paths and commands that the memory is about."""

RULES = """\
A rule refuses an action that breaks the memory. Propose one only where the text plainly orders or forbids something \
that can be seen in a command, a file or a turn's end, and never with a guessed command. Add examples that break and \
keep it, which are checked. The usual shapes:
{"on": "pre-command", "match": "npm install*", "breaks": [[{"run": "npm install"}]], "keeps": [[{"run": "pnpm i"}]]}
{"on": "pre-command", "match": "git commit*", "after": {"wrote": "*.py"}, "unless": {"passed": "pytest*"}}
{"on": "stop", "after": {"wrote": "src/**"}, "unless": {"passed": "make test*"}}
{"on": "write", "match": "src/**/*.ts", "content": "console\\\\.log"} (a regular expression, tried on added lines)
{"on": "write", "match": "generated/**"}"""
