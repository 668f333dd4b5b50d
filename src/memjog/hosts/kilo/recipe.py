"""What `install` puts into Kilo's settings."""

from functools import partial

from memjog.hosts.opencode import recipe as opencode

recipe = partial(opencode.recipe, host="kilo")
