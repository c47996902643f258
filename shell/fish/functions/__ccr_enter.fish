# __ccr_enter FOLDER [NAME=VALUE...] [AGENT ARGS...]
# The variables are for the agent alone, and an empty one is unset.
function __ccr_enter
    set -l previous $PWD
    builtin cd -- $argv[1]; or return
    # What fish's own cd function records, so that `cd -` and prevd go back.
    if test "$PWD" != "$previous"
        set --append --global dirprev $previous
        set --erase --global dirnext
        set --global __fish_cd_direction prev
    end
    set --erase argv[1]
    set -q argv[1]; or return 0
    __ccr_run_hooks
    set -l unset
    while set -l name (string match --regex -- '^[A-Z_][A-Z0-9_]*(?==)' "$argv[1]")
        if test "$argv[1]" = "$name="
            set --append unset $name
        else
            set -l value
            string match --quiet --regex -- '(?s)=(?<value>.*)' $argv[1]
            set --function --export $name $value
        end
        set --erase argv[1]
    end
    set -q argv[1]; or return 0
    __ccr_without "$unset" $argv
end
