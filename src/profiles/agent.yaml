# For a coding agent's shell: strict, but git may do what can be undone.
version: 1
extends: strict
enforce: irreversible
protect:
  # Git hands these to an editor, or to a commit-msg hook. The plan of a rebase is in rebase-merge.
  git-writable: [COMMIT_EDITMSG, MERGE_MSG, TAG_EDITMSG, rebase-merge]
