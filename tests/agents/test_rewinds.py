"""What the person does at the terminal: a rewind, and a command that is answered without the model."""

import pytest

from tests.agents.model_server import text_of

READY = {"claude": "for shortcuts", "codex": "›", "gemini": "Type your message"}
ONE_TURN_BACK = {
    "claude": [
        {"type": "/rewind"},
        {"wait": "Restore the code"},
        {"key": "Up"},
        {"key": "Enter"},
        {"wait": "Restore conversation"},
        {"key": "Enter", "sleep": 2},
    ],
    "codex": [
        {"key": "Escape", "sleep": 0.7},
        {"key": "Escape"},
        {"wait": "rewind"},
        {"key": "Enter"},
        {"wait": "reverted", "sleep": 1},
    ],
    "gemini": [
        {"type": "/rewind"},
        {"wait": "Stay at current", "sleep": 1},
        {"key": "Up"},
        {"key": "Enter"},
        {"wait": "Rewind conv", "sleep": 1},
        {"key": "Enter", "sleep": 2},
    ],
}


@pytest.mark.parametrize("host", READY)
def test_a_rewound_turn_is_gone_and_its_memory_comes_again(installed, memjog, run, host):
    memjog.save("Deploys go through ZEBRA", ambient=False, surfaces=[{"on": "prompt", "match": "deploy"}])
    keys = [
        *({"wait": READY[host], "sleep": 3}, {"type": "look at the heron"}, {"wait": "ANSWER1", "sleep": 1}),
        *({"type": "deploy the walrus"}, {"wait": "ANSWER2", "sleep": 2}, *ONE_TURN_BACK[host], {"key": "C-u"}),
        *({"type": "deploy the otter"}, {"wait": "ANSWER3", "sleep": 2}),
        *({"type": "$memjog review" if host == "codex" else "/memjog review"}, {"wait": "(?i)nothing (is )?wait"}),
    ]
    script = [{"say": f"ANSWER{number}"} for number in (1, 2, 3)]
    result = installed(host, script, keys=keys, model="gpt-6.2-sol" if host == "codex" else None)
    assert not result["timed_out"], result["stdout"]
    _, _, last = (text_of(request) for request in result["requests"] if request["kind"] == "main")
    handoff = run("handoff").stdout
    assert "ZEBRA" in last
    assert [word in text for text in (last, handoff) for word in ("heron", "walrus", "otter")] == [
        True,
        False,
        True,
    ] * 2
