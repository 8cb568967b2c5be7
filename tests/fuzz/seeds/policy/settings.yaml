---
signals: protected-only
pids-max: 100
no-checkout: true
protect: {pids: [1], units: [api, db.socket], paths: [~/.app, ../x], git-writable: lfs}
deputy: {programs: [zellij], sockets: ["@name", /run/x.sock]}
env:
  strip: ["A_*"]
  session: "*_KEY"
  bind: {A: 3.10, B: ""}
enforce: [cgroup-control]
