# For a coding agent's shell: strict, but it may do all that can be undone.
version: 1
extends: strict
enforce: irreversible
allow: uncommitted
copies: {keep: all}
databases: {read-others: true}
connect: {browse: true}
protect:
  git-writable: [info, index.lock,
                 # Git hands these to an editor, or to a commit-msg hook.
                 COMMIT_EDITMSG, MERGE_MSG, TAG_EDITMSG, EDIT_DESCRIPTION, rebase-merge,
                 # lint-staged puts unstaged edits and the state of a merge aside.
                 lint-staged_unstaged.patch, MERGE_HEAD, MERGE_MODE]
  # From git-config(1). A value that starts with ! is a command under any key.
  git-programs: [core.hooksPath, core.fsmonitor, core.sshCommand, core.gitProxy, core.askPass,
                 core.editor, core.pager, core.alternateRefsCommand, sequence.editor, "pager.*",
                 include.path, "includeIf.*.path", "hook.*.command", init.templateDir,
                 "credential.*.helper", "filter.*.clean", "filter.*.smudge", "filter.*.process",
                 diff.external, "diff.*.command", "diff.*.textconv", "merge.*.driver",
                 "difftool.*.cmd", "difftool.*.path", "mergetool.*.cmd", "mergetool.*.path",
                 "gpg.*.program", gpg.ssh.defaultKeyCommand, interactive.diffFilter,
                 "remote.*.uploadpack", "remote.*.receivepack", uploadpack.packObjectsHook,
                 "trailer.*.cmd", "trailer.*.command", "browser.*.cmd", "man.*.cmd",
                 "sendemail.*.sendmailCmd", "sendemail.*.toCmd", "sendemail.*.ccCmd"]
