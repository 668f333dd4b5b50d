"""The manual's recipes, and those that agents are taught, are in order and do as their examples say."""

import json
import re
from importlib.resources import files
from pathlib import Path

import pytest

from memjog.rules.examples import failures

MANUAL = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
RECIPES = dict(re.findall(r"^### (.*)\n\n```markdown\n((?s:.*?))```", MANUAL, re.MULTILINE))
TAUGHT = re.findall(r"```json\n(.*?)```", (files("memjog") / "builtin/memjog-rules.md").read_text("utf-8"), re.DOTALL)


def play(agent, example):
    """The reply to the last action."""
    for action in example:
        if "was" in action:
            (agent.project / action["write"]).write_text(action["was"])
        if "say" in action:
            reply = agent.prompt(action["say"])
        elif "run" in action:
            reply = agent.run(action["run"], fails=action.get("fails", False), output=action.get("output", ""))
        elif "write" in action:
            reply = agent.write(action["write"], action.get("text", ""))
        elif "call" in action:
            reply = agent.call("mcp__" + action["call"].replace("/", "__"), **action.get("with", {}))
        else:
            reply = agent.read(action["read"]) if "read" in action else agent.stop(action["stop"])
    return reply


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_does_in_the_hook_what_its_examples_say(memjog, agent, user, write, title):
    write(user / "recipe.md", RECIPES[title])
    memory = memjog.read("recipe")
    assert (memory.warnings, failures(memory.rules)) == ((), [])
    for rule in memory.rules:
        for key in ("breaks", "keeps"):
            for example in rule.get(key, ()):
                agent.session += "+"
                reply = play(agent, example)
                assert (reply.refused or reply.asked) == (key == "breaks"), example


def test_the_manual_has_every_recipe():
    assert len(RECIPES) == MANUAL.count("```markdown") == 10


@pytest.mark.parametrize("text", TAUGHT, ids=range(len(TAUGHT)))
def test_what_agents_are_taught_can_be_saved(memjog, text):
    assert memjog.save("A correction", rules=[json.loads(text)]).status == "created"
