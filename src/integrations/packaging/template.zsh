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

if ((CURRENT == 2)); then
    _describe verb verbs
    return
fi

local operands
local -a flags
_liveguard_bpf_describe $words[2]
shift words
((CURRENT--))
case $operands in
COMMAND) _arguments -S -A '-*' $flags '--help[explain this verb]' '*:: : _normal' ;;
'') _arguments $flags '--help[explain this verb]' ;;
*) _arguments -S $flags '--help[explain this verb]' "*: :_liveguard_bpf_value ${(q)operands}" ;;
esac
