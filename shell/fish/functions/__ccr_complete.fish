# __ccr_complete PROGRAM
function __ccr_complete
    set -l words (commandline --current-process --cut-at-cursor -o)
    set -l typed (commandline --current-token --cut-at-cursor)
    for candidate in (__ccr_backend $argv[1] $words[1] command '' --complete $words[2..] "$typed" 2>/dev/null)
        switch $candidate
            case :directory
                __fish_complete_directories "$typed"
            case :file
                __fish_complete_path "$typed"
            case '*'
                printf '%s\n' $candidate
        end
    end
end
