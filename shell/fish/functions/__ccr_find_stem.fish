# Where this shell's replies go.
function __ccr_find_stem
    if test -n "$TMPDIR" -a -w "$TMPDIR/."
        printf '%s\n' $TMPDIR/ccr-$fish_pid
    else
        printf '%s\n' /tmp/ccr-$fish_pid
    end
end
