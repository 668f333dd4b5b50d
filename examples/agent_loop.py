"""An agent loop that holds its model to a rule: no commit until the tests have passed.

The model and its shell are stand-ins, so that this runs anywhere. Put your own in their place.

    python examples/agent_loop.py
"""

import tempfile
import uuid

from memjog import Memjog

RULE = {"on": "pre-command", "match": "git commit*", "unless": {"passed": "make test*"}}


def work(memory, model, shell, prompt):
    """`model` takes the messages so far and gives its next command, or None when it is done."""
    messages = [memory.deliver("boot").text, prompt, memory.deliver("prompt", prompt).text]
    while command := model(messages):
        before = memory.deliver("pre-command", command)
        if before.hold:
            result = before.text
        else:
            status, output = shell(command)
            after = memory.deliver("command", command, output=output, failed=status != 0)
            result = "\n".join(filter(None, [before.text, output, after.text]))
        print(f"$ {command}\n{result}\n")
        messages += [command, result]


def main():
    commands = iter(["git commit -m Fix", "make test", "git commit -m Fix"])
    outputs = {"make test": "12 passed", "git commit -m Fix": "1 file changed"}
    with tempfile.TemporaryDirectory() as home:
        memory = Memjog(home, project="", session=uuid.uuid4().hex)  # or a client's `memory`
        memory.save("Run make test before you commit", name="rules/tests-first", rules=[RULE])
        work(memory, lambda messages: next(commands, None), lambda command: (0, outputs[command]), "Commit my fix")


if __name__ == "__main__":
    main()
