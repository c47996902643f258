# direnv and its like set a folder's variables at the next prompt, which is too late for the agent. Other prompt hooks
# must wait: they would tell the terminal that the command has ended. So must devenv's, which starts or ends a shell.
function __ccr_run_hooks
    for hook in (functions --handlers-type generic | string replace --filter --regex '^fish_prompt ' '')
        switch $hook
            case '*devenv*'
            case '*env*' '*_mise_*' '*_fnox_*'
                $hook
        end
    end
end
