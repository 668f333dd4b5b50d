"""Kilo, through opencode's plugin."""

from functools import partial

from memjog.hosts.opencode import hook as opencode

action, reply = opencode.action, opencode.reply
decode, loads = partial(opencode.decode, host="kilo"), partial(opencode.loads, host="kilo")
