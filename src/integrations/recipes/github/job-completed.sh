#!/bin/bash
# In the runner's .env: ACTIONS_RUNNER_HOOK_JOB_COMPLETED=/etc/liveguard/job-completed.sh
# It runs after every post step, and fails after a denial.
exec sudo -n /usr/local/sbin/liveguard-job finish "$PPID"
