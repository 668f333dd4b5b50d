# `python -m memjog.install.plugins` writes this file, from the host's recipe.
policy:
  allow_implicit_invocation: false
