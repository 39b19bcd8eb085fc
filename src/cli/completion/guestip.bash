# shellcheck shell=bash
# bash completion for guestip. The command itself finds the candidates.

_guestip() {
    local words candidate
    COMPREPLY=()

    # COMP_WORDS is split at the colons of a URI. xargs undoes quoting, and expands nothing. The
    # dot keeps the last word there when it is empty.
    mapfile -t words < <(xargs printf '%s\n' <<<"${COMP_LINE:0:COMP_POINT}." 2>/dev/null)
    words[-1]=${words[-1]%.}

    # bash replaces only what follows the last colon or equals sign.
    local kept=
    [[ $COMP_WORDBREAKS == *=* && ${words[-1]} == --*=* ]] && kept=${words[-1]%%=*}=
    [[ $COMP_WORDBREAKS == *:* && ${words[-1]} == *:* ]] && kept=${words[-1]%:*}:

    while IFS=$'\t' read -r candidate _; do
        if [[ $candidate == :files ]]; then
            compopt -o default
        else
            printf -v candidate %q "${candidate#"$kept"}"
            COMPREPLY+=("$candidate")
        fi
    done < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
}

complete -F _guestip guestip
