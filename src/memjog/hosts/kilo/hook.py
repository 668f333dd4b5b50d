"""Kilo, through opencode's plugin."""

from functools import partial

from memjog.hosts.opencode import hook as opencode

action, complete, reply = opencode.action, opencode.complete, opencode.reply
decode, loads = partial(opencode.decode, host="kilo"), partial(opencode.loads, host="kilo")
