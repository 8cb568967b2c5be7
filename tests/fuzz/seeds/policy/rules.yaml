version: 1
extends: default
x-common: &common {value-options: [-n, --context], unless: ["--dry-run*"]}
commands:
  - id: deploy
    <<: *common
    program: [kubectl, bin/helm*]
    subcommand: [delete, 'rollout undo ""']
    args: "prod[0-9]*"
    because: |
      Not from a test.
    waivable: no
    examples: {deny: kubectl -nprod1 delete x, allow: ["kubectl 'get' \\pods"]}
  - id: several
    scripts: pass
    match:
      - {program: a, except-subcommand: "", with: -k, ignore-case: true}
      - {program: b, except-program: c, clusters: false}
interpreters:
  - {program: lua, module-options: -l, code-options: -e, multi-call: false}
allow: several
