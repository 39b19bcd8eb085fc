# fish completion for guestip. The command itself finds the candidates.

function __guestip_candidates
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l plain (string unescape -- "$typed")
    set -l lines ($words[1] __complete $words[2..] "$plain" 2>/dev/null)

    if test "$lines[1]" = :files
        __fish_complete_path "$typed"
    else
        string join \n -- $lines
    end
end

complete --command guestip --no-files --arguments '(__guestip_candidates)'
