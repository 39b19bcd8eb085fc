#compdef guestip
# zsh completion for guestip. The command itself finds the candidates.

local -a lines candidates
local line
lines=(${(f)"$(${(Q)words[1]/#\~/$HOME} __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})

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
