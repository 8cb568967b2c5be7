extends: strict
allow: remote
pids-max: 300
