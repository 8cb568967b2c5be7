# `run` picks this profile for these programs. An entry counts only when its program is the command.
# None may update itself, since the job may not write installed programs.
agents:
  - program: claude
    state:
      - ${CLAUDE_CONFIG_DIR:-~/.claude}
      - ${CLAUDE_CONFIG_DIR:-~}/.claude.json
      - ${XDG_STATE_HOME:-~/.local/state}/claude
      - ${XDG_CONFIG_HOME:-~/.config}/anthropic
      # It adds its local settings to this list.
      - ${XDG_CONFIG_HOME:-~/.config}/git/ignore
    # Its sandbox makes these, empty, to mount something over them.
    git-state: [config.lock, config.worktree, objects/info/alternates]
    variables: {DISABLE_AUTOUPDATER: 1}
    # Plugins add up, where a second --settings would replace the first.
    arguments: ["--plugin-dir={folder}/plugin"]
    files:
      plugin/.claude-plugin/plugin.json: '{"name": "liveguard"}'
      plugin/hooks/hooks.json: |
        {"hooks": {
          "PostToolUse": [{"hooks": [{"type": "command", "command": "\"$LIVEGUARD_BPF\" hook"}]}],
          "PostToolUseFailure":
            [{"hooks": [{"type": "command", "command": "\"$LIVEGUARD_BPF\" hook"}]}]}}

  - program: codex
    state: ["${CODEX_HOME:-~/.codex}", "${CODEX_SQLITE_HOME}"]
    # Codex runs a hook only if it is given the hash of its definition. This trusts no other.
    arguments:
      - --config
      - >-
        hooks={PostToolUse=[{hooks=[{type="command", command='"$LIVEGUARD_BPF" hook', timeout=30}]}],
        state={"/<session-flags>/config.toml:post_tool_use:0:0"={trusted_hash=
        "sha256:a135adaa743f253e86da711c4f5f00a0b745c5795527cb2cb0019a75beea8281"}}}

  # It takes hooks only from the user's files and from root's.
  - program: gemini
    state: ["${GEMINI_CLI_HOME:-~}/.gemini"]

  - program: opencode
    state:
      - ${XDG_DATA_HOME:-~/.local/share}/opencode
      - ${XDG_STATE_HOME:-~/.local/state}/opencode
      # It installs its plugins' packages here at each start.
      - ${XDG_CONFIG_HOME:-~/.config}/opencode
      - ${OPENCODE_CONFIG_DIR}
      - ~/.opencode
    git-state: opencode
    variables:
      OPENCODE_DISABLE_AUTOUPDATE: 1
      OPENCODE_CONFIG_CONTENT: '{"plugin": ["file://{folder}/liveguard.js"]}'
    files:
      liveguard.js: |
        export const Liveguard = async ({$}) => ({
          "tool.execute.after": async (call, result) => {
            if (typeof result?.output !== "string") return;
            const news = await $`${process.env.LIVEGUARD_BPF} hook </dev/null`.nothrow().text();
            if (news) result.output += `\n\n${news}`;
          },
        });

  # It has no hooks. Its cache in the checkout is a database, which would count as precious.
  - program: aider
    state: [~/.aider, "**/.aider.tags.cache.v3", "**/.aider.tags.cache.v4"]
