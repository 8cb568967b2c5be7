#!/bin/bash
# In the runner's .env: ACTIONS_RUNNER_HOOK_JOB_STARTED=/etc/liveguard/job-started.sh
# The parent is Runner.Worker, which starts every step. If this fails, so does the job.
exec sudo -n /usr/local/sbin/liveguard-job start-worker "$PPID"
