# shellcheck shell=bash
# bash completion for guestip. The command itself finds the candidates.

_guestip() {
    local words candidate closer split
    COMPREPLY=()

    # COMP_WORDS is split at the colons of a URI. xargs undoes quoting, and expands nothing. The
    # dot keeps the last word there when it is empty, and closer ends a quotation that is open.
    for closer in '' "'" '"'; do
        split=$(xargs printf '%s\n' <<<"${COMP_LINE:0:COMP_POINT}.$closer" 2>/dev/null) && break
    done
    mapfile -t words <<<"$split"
    words[-1]=${words[-1]%.}

    # bash replaces only what follows the last colon or equals sign, or the open quotation mark.
    local kept=
    [[ $COMP_WORDBREAKS == *=* && ${words[-1]} == --*=* ]] && kept=${words[-1]%%=*}=
    [[ $COMP_WORDBREAKS == *:* && ${words[-1]} == *:* ]] && kept=${words[-1]%:*}:
    [[ $closer ]] && kept=${words[-1]%"$2"}

    while IFS=$'\t' read -r candidate _; do
        if [[ $candidate == :files ]]; then
            compopt -o default
        elif [[ ! $closer ]]; then
            printf -v candidate %q "${candidate#"$kept"}"
            COMPREPLY+=("$candidate")
        elif [[ $candidate != *[\'\"\\\$\`!]* ]]; then # these would not stay text there
            COMPREPLY+=("${candidate#"$kept"}")
        fi
    done < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
}

complete -F _guestip guestip
