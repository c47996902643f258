# __ccr_run PROGRAM NAME [ARGS...]
function __ccr_run
    set -l reply (__ccr_find_stem).(random)(random)
    __ccr_backend $argv[1..2] command $reply $argv[3..]; or return
    test -f $reply -a -O $reply -a ! -L $reply; or return 0
    set -l fields (string split0 <$reply)
    command rm -f -- $reply
    __ccr_enter $fields
end
