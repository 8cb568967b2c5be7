# shellcheck shell=bash
# apt with a private index in $work, for architecture $arch. It needs no root, is always current,
# and leaves this machine's own list of architectures alone.
# shellcheck disable=SC2154

require_debian_12() {
  grep -qsx VERSION_CODENAME=bookworm /etc/os-release || fail "$1"
}

private() {
  local options=(-o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work"
    -o Dir::State::status=/dev/null -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)"
    -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o Debug::NoLocking=1)
  if [[ -f $work/sources ]]; then
    options+=(-o "Dir::Etc::sourcelist=$work/sources" -o Dir::Etc::sourceparts=-)
  fi
  "$1" "${options[@]}" "${@:2}"
}

update_index() {
  mkdir -p "$work/lists/partial"
  private apt-get -qq update &>"$work/log" || cat "$work/log" >&2
}

debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk '$1 == "bookworm" && !found++ { print $2 }'
}

# Turns the private index from this machine's sources to another suite on the same mirror.
use_suite() {
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $1 main" \
    >"$work/sources"
}
