- id: schemacheck
  name: schemacheck
  description: Check that no operator schema breaks its callers.
  entry: schemacheck check
  language: python
  pass_filenames: false
  # pre-commit does not count a deleted file as changed, and deleting one removes its operators.
  always_run: true
  # pre-commit hides what a hook prints when it passes, warnings too. A clean run is one line.
  verbose: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
