"""The short way for a tool call may only ever decide that there is nothing to say."""

import random

import pytest

from memjog.delivery import concern

FILES = ["src/pay/a.py", "src/Store.go", "web/app.ts", "keys/a.pem", "Makefile", "docs/a.md", "other.txt", "src/b.c"]
COMMANDS = ["cat {}", "cd src && sed -i s/a/b/ ../{}", "ls", "git  'push' origin", "make test", "memjog read store"]


@pytest.mark.slow
def test_it_changes_no_reply_and_spares_most_calls(memjog, project, write, monkeypatch):
    memjog.save("Send an idempotency key", name="keys", cues=["src/pay/**", "*.{pem,key}"])
    memjog.save("Store.go and the Makefile are generated", name="store")
    memjog.save("Pushing deploys", name="push", cues=["git push*"])
    memjog.save("Tests are slow", name="slow", surfaces=[{"on": "command", "match": "make test"}])
    memjog.save("The app is bundled", name="app", surfaces=[{"on": "read", "match": "web/**"}])
    memjog.save("Read the stores", name="next", surfaces=[{"on": "memory-read", "match": "store"}])
    write(project / "docs" / "AGENTS.md", "Be brief.")
    chance, events = random.Random(5), []
    for number in range(120):
        file, on = chance.choice(FILES), chance.choice(["read", "wrote", "command", "command"])
        events.append((on, chance.choice(COMMANDS).format(file) if on == "command" else file, number // 8))
    verdicts, real = [], concern.is_routine

    def replies(run):
        return [memjog.deliver(on, text, session=f"{run}{session}").text for on, text, session in events]

    monkeypatch.setattr(concern, "is_routine", lambda *given: verdicts.append(real(*given)) or verdicts[-1])
    by_the_short_way = replies("short")
    monkeypatch.setattr(concern, "is_routine", lambda *given: False)
    assert by_the_short_way == replies("long")
    assert sum(map(bool, by_the_short_way)) > 30
    assert sum(verdicts) > 25
