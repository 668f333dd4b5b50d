- id: memjog-check
  name: memjog check
  description: Fail on stale, broken or secret-holding memories in the project scope.
  entry: memjog check --scope project
  language: python
  pass_filenames: false
  # A memory goes stale when some other file is deleted, and pre-commit passes no deleted files.
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: memjog-rules
  name: memjog rules
  description: Fail if what is staged breaks a rule of the project's memories.
  entry: memjog check --scope project --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
