name: buildgate
description: Builds a repository in a locked-down container, and annotates its errors.
inputs:
  path:
    description: The folder, project or solution to build.
    default: .
  changed-since:
    description: A commit or branch. If it is given, only the projects that own a file changed since then are built.
    default: ""
  args:
    description: More flags for gate build, with blanks or lines between. They are not unquoted or expanded.
    default: ""
  sarif-file:
    description: A file to write SARIF to, for code scanning, in place of the annotations.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" install'
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" build'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
