# __ccr_without 'NAME...' AGENT [ARGS...]
# A local variable cannot hide an exported one from a function, which is what an alias is.
function __ccr_without
    set -l names (string split --no-empty ' ' -- $argv[1])
    set --erase argv[1]
    set -l universal
    for name in $names
        set --query --universal --export $name; and set --append universal -u $name
        set --query --global --export $name; or continue
        set -l value $$name
        # After Ctrl-C the rest of this function does not run, and only fish_postexec comes.
        function __ccr_restore_$name --on-event __ccr_agent_ended --on-event fish_postexec -V name -V value
            functions --erase __ccr_restore_$name
            set --global --export $name $value
        end
        set --erase --global $name
    end
    if not set -q universal[1]
        $argv
    else if functions --query $argv[1]
        # Erasing a universal variable would reach every open shell. A fish with no configuration has none.
        set -l folders (string escape -- $fish_function_path)
        set -l script (string join \n -- "set fish_function_path $folders" (functions $argv[1]) '$argv' | string collect)
        command env $universal (status fish-path) --no-config --command $script -- $argv
    else
        command env $universal $argv
    end
    set -l result $status
    emit __ccr_agent_ended
    return $result
end
