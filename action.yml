name: schemacheck
description: Check that a pull request breaks no operator schema, with no build.
branding:
  icon: check-circle
  color: orange

inputs:
  sources:
    description: What to check, one source a line. By default the configuration's, or the whole folder.
    default: ""
  base:
    description: The branch, tag or commit whose merge base is the start of the change. By default the pull request's base.
    default: ""
  against:
    description: More baselines, one a line. A break that the merge base has too is inherited.
    default: ""
  args:
    description: More options for `schemacheck check`, separated by blanks. They are not read by a shell.
    default: ""
  working-directory:
    description: The folder to run in.
    default: "."
  python:
    description: An interpreter of Python 3.11 or later. By default the action sets up Python 3.14 for itself.
    default: ""

outputs:
  passed:
    description: true or false, and empty if nothing could be checked.
    value: ${{ steps.check.outputs.passed }}
  report:
    description: The path of the Markdown report, for posting as a comment.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    # Python source is parsed by the Python that runs schemacheck, and the runner's own may be too old for it.
    - name: Set up Python
      id: python
      if: inputs.python == ''
      uses: actions/setup-python@v6
      # A runner for which there is no such build has its own python3.
      continue-on-error: true
      with:
        python-version: "3.14"
        update-environment: false

    - name: Install schemacheck
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        NEW_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "${PYTHON:-${NEW_PYTHON:-python3}}" -I -m venv --clear "$RUNNER_TEMP/schemacheck"
        python="$RUNNER_TEMP/schemacheck/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/schemacheck/Scripts/python.exe"
        "$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Check the operator schemas
      id: check
      shell: bash
      env:
        SOURCES: ${{ inputs.sources }}
        BASE: ${{ inputs.base }}
        AGAINST: ${{ inputs.against }}
        ARGS: ${{ inputs.args }}
        FOLDER: ${{ inputs.working-directory }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BASE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        python="$RUNNER_TEMP/schemacheck/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/schemacheck/Scripts/python.exe"
        # Git Bash on Windows would rewrite a value such as git:v1.0:./csrc as a list of paths.
        MSYS2_ENV_CONV_EXCL='SOURCES;BASE;AGAINST;ARGS' "$python" -I -m schemacheck.cli.action
