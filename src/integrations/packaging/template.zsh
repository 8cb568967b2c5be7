#compdef liveguard-bpf

# @TABLES@

# Completes a value that the help writes as the last argument: "FILE", "a|b" and so on.
_liveguard_bpf_value() {
    local choice
    local -a sources
    for choice in ${(s:|:)${argv[-1]//[][.]/}}; do
        case $choice in
        FILE | PATH) sources+='files:file:_files' ;;
        DIR) sources+='directories:directory:_files -/' ;;
        USER) sources+='users:user:_users' ;;
        PID) sources+='processes:process:_pids' ;;
        [[:lower:]]*) sources+="values:value:($choice)" ;;
        esac
    done
    if (($#sources)); then
        _alternative $sources
    else
        _message $argv[-1]
    fi
}

_liveguard_bpf_command() {
    if [[ $words[1] == -- ]] && ((CURRENT > 1)); then
        shift words
        ((CURRENT--))
    fi
    _normal
}

if ((CURRENT == 2)); then
    _describe verb verbs
    return
fi

local operands
local -a flags
_liveguard_bpf_describe $words[2]
flags+='--help[explain this verb]'
shift words
((CURRENT--))
case $operands in
COMMAND) _arguments -S -A '-*' $flags '*:: : _liveguard_bpf_command' ;;
'') _arguments $flags ;;
*) _arguments -S $flags "*: :_liveguard_bpf_value ${(q)operands}" ;;
esac
