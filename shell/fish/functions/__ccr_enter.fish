# __ccr_enter FOLDER [AGENT ARGS...]
function __ccr_enter
    set -l previous $PWD
    builtin cd -- $argv[1]; or return
    # What fish's own cd function records, so that `cd -` and prevd go back.
    if test "$PWD" != "$previous"
        set --append --global dirprev $previous
        set --erase --global dirnext
        set --global __fish_cd_direction prev
    end
    set -q argv[2]; or return 0
    $argv[2..]
end
