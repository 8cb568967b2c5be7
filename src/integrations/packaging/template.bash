# bash completion for liveguard-bpf
# shellcheck shell=bash disable=SC2154

# @TABLES@

# Adds the matches for $current that compgen finds with these options.
_liveguard_bpf_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

# Completes a value that the help writes as $1: "FILE", "a|b" and so on.
_liveguard_bpf_value() {
    local choice choices
    IFS='| ' read -ra choices <<<"${1//[].[]/}"
    for choice in "${choices[@]}"; do
        case $choice in
        FILE | PATH) compopt -o filenames 2>/dev/null; _liveguard_bpf_offer -f ;;
        DIR) compopt -o filenames 2>/dev/null; _liveguard_bpf_offer -d ;;
        USER) _liveguard_bpf_offer -u ;;
        [[:lower:]]*) _liveguard_bpf_offer -W "$choice" ;;
        esac
    done
}

# Completes the command that starts at word $1, as it would be completed on its own.
_liveguard_bpf_command() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        _liveguard_bpf_offer -c
    else
        _liveguard_bpf_value FILE
    fi
}

_liveguard_bpf() {
    local current=${COMP_WORDS[COMP_CWORD]} operands='' awaited='' at word
    local -A flags=()
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _liveguard_bpf_offer -W "${_liveguard_bpf_verbs[*]} --help --version"
        return
    fi
    _liveguard_bpf_describe "${COMP_WORDS[1]}"

    # bash splits "--bind=NAME=VALUE" into five words.
    for ((at = 2; at < COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        if [[ $word == [=:] ]]; then
            awaited=${awaited:-VALUE}
        elif [[ $awaited ]]; then
            awaited=''
        elif [[ $word == -?* && $word != -- ]]; then
            awaited=${flags[$word]-}
        elif [[ $operands == COMMAND ]]; then
            [[ $word == -- ]] && ((at++))
            _liveguard_bpf_command "$at"
            return
        fi
    done

    if [[ $awaited ]]; then
        current=${current#=}
        _liveguard_bpf_value "$awaited"
    elif [[ $current == -* ]]; then
        _liveguard_bpf_offer -W "${!flags[*]} --help"
    elif [[ $operands == COMMAND ]]; then
        _liveguard_bpf_command "$COMP_CWORD"
    else
        _liveguard_bpf_value "$operands"
    fi
}

complete -F _liveguard_bpf liveguard-bpf
