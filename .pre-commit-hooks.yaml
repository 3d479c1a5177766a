- id: buildgate
  name: buildgate
  description: Builds the projects that own the changed files. It needs gate on the PATH.
  entry: scripts/pre-commit.sh
  language: script
  require_serial: true # one build takes all the files
  always_run: true # a commit that only deletes files can break a build too
