#compdef guestip
# zsh completion for guestip. The command itself finds the candidates.

local -a lines candidates
local line program=${(Q)words[1]/#\~/$HOME}

# Unlike the last of the words, PREFIX has no quotation mark that is still open.
lines=(${(f)"$($program __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})

if [[ $lines[1] == :files ]]; then
    compset -P '--*='
    _files
    return
fi

# _describe wants CANDIDATE:DESCRIPTION, with the candidate's own colons escaped.
for line in $lines; do
    line=${${line%$'\t'}//\\/\\\\}
    candidates+=("${${line//:/\\:}/$'\t'/:}")
done
_describe guestip candidates
