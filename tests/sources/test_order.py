import json
import re

import pytest

ENTRIES = ["Zebra first", "Apple second", "Mango third", "Banana fourth"]


@pytest.mark.slow
@pytest.mark.parametrize("arrival", [("import", "fx", "--user", "--apply"), ("link", "fx")])
@pytest.mark.parametrize("command", ["list", "show", "context"])
def test_fx_entries_keep_their_order(home, project, write, run, arrival, command):
    write(home / ".fx/memories.json", json.dumps(ENTRIES))
    run(*arrival)
    assert re.findall("|".join(ENTRIES), run(command).stdout) == ENTRIES
