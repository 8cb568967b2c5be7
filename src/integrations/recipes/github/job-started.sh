#!/bin/bash
# In the runner's .env: ACTIONS_RUNNER_HOOK_JOB_STARTED=/etc/liveguard/job-started.sh
# The parent is Runner.Worker, which starts every step. If this fails, so does the job.
#
# Before Linux 6.7, the runner's own calls of docker, for services and container actions, also need
# this in .env: DOCKER_HOST=unix:///PATH/OF/THE/RUNNER/_work/_temp/liveguard.sock
set -euo pipefail

link=${RUNNER_TEMP:-}/liveguard.sock
[[ ${DOCKER_HOST:-} != */liveguard.sock ]] || unset DOCKER_HOST
variables=$(sudo -n /usr/local/sbin/liveguard-job start-worker "$PPID" \
  "${RUNNER_WORKSPACE:-}" "${GITHUB_WORKSPACE:-}" "${RUNNER_TEMP:-}" "${RUNNER_TOOL_CACHE:-}")
if [[ $variables ]]; then
  echo "$variables" >>"$GITHUB_ENV"
  ln -sfn "$(sed -n 's|^DOCKER_HOST=unix://||p' <<<"$variables")" "$link"
fi
