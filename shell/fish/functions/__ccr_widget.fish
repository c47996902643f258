function __ccr_widget
    set -l line (__ccr_backend ccc $__ccr_names[1] widget (__ccr_find_stem).0)
    if test -n "$line"
        set -l typed (commandline | string collect)
        set -l cursor (commandline --cursor)
        function __ccr_restore --on-event fish_postexec --inherit-variable typed --inherit-variable cursor
            functions --erase __ccr_restore
            commandline --replace -- "$typed"
            commandline --cursor $cursor
        end
        commandline --replace -- $line
        commandline --function repaint execute
    else
        commandline --function repaint
    end
end
