# __ccr_run PROGRAM NAME [ARGS...]
function __ccr_run
    set -l folder /tmp
    test -z "$TMPDIR"; or set folder $TMPDIR
    set -l reply $folder/ccr-$fish_pid.(random)(random)
    __ccr_backend $argv[1..2] command $reply $argv[3..]; or return
    test -f $reply -a -O $reply -a ! -L $reply; or return 0
    set -l fields (string split0 <$reply)
    command rm -f -- $reply
    __ccr_enter $fields
end
