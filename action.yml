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
    description: The branch or commit whose merge base is the baseline. By default the pull request's base.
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
    description: An interpreter of Python 3.11 or later.
    default: python3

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
    - name: Install schemacheck
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/schemacheck"
        "$RUNNER_TEMP/schemacheck/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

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
        cd -- "${FOLDER:-.}"
        # The first push of a branch has zeros for its previous commit.
        [[ "$PUSH_BASE" =~ ^0+$ ]] && PUSH_BASE=""
        base="${BASE:-${GITHUB_BASE_REF:-${QUEUE_BASE:-${PUSH_BASE:-$DEFAULT_BRANCH}}}}"
        if [[ "$base" =~ ^[0-9a-f]{40,64}$ ]]; then
          revision="$base" refspec="$base"
        elif git check-ref-format "refs/heads/$base"; then
          revision="origin/$base" refspec="+refs/heads/$base:refs/remotes/origin/$base"
        else
          echo "::error::schemacheck has no base to compare with. Set the input 'base' to a branch or a commit."
          exit 2
        fi

        # A shallow checkout is deepened only until the merge base is in it.
        for depth in --depth=2 --deepen=64 --deepen=1024 --unshallow; do
          git merge-base "$revision" HEAD >/dev/null 2>&1 && break
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            git fetch --quiet --no-tags "$depth" origin "$refspec" "$(git rev-parse HEAD)" || exit 2
          else
            git fetch --quiet --no-tags origin "$refspec" || exit 2
            break
          fi
        done

        report="$(mktemp -d "$RUNNER_TEMP/schemacheck-XXXXXX")/report.md"
        read -r -d '' -a words <<<"$ARGS" || true
        words+=(--against "git:$revision..." --format github --report "markdown=$report")
        while read -r line; do
          [ -z "$line" ] || words+=(--against "$line" --base "git:$revision...")
        done <<<"$AGAINST"
        words+=(--)
        while read -r line; do
          [ -z "$line" ] || words+=("$line")
        done <<<"$SOURCES"

        status=0
        "$RUNNER_TEMP/schemacheck/bin/schemacheck" check "${words[@]}" || status=$?
        if [ -f "$report" ]; then
          cat "$report" >>"$GITHUB_STEP_SUMMARY"
          echo "report=$report" >>"$GITHUB_OUTPUT"
        fi
        case "$status" in
          0) echo "passed=true" >>"$GITHUB_OUTPUT" ;;
          1) echo "passed=false" >>"$GITHUB_OUTPUT" ;;
          *) echo "## schemacheck could not check this change; the log says why" >>"$GITHUB_STEP_SUMMARY" ;;
        esac
        exit "$status"
