#!/bin/sh
# Runs fzf beside one backend process, for all three shells.
#
#   picker.sh saved SCREEN BACKEND...             paint what the last run saved in SCREEN.rows and SCREEN.options
#   picker.sh given FZF OPTIONS ROWS BACKEND...   paint these
#
# fzf's bindings write requests to descriptor 9, a pipe to the backend, and read each answer from a FIFO of their own.
# When fzf ends, so does the pipe, and the backend acts on what was chosen.

# The client closes descriptors in an `exec` of their own: bash 3.2, the sh of macOS, would leave copies open in `cat`.
# It lets go of the pipe before it waits, since a preview may outlive fzf.
# It joins its arguments with tabs. The FIFO's time tells the backend when it asked.
# If it cannot ask, it ends fzf: with an action where fzf takes one, else through a resize, whose binding does.
# shellcheck disable=SC2016
client='ask() {
    trap "" INT PIPE QUIT
    IFS="	"
    for fifo in "$CCR_FIFO.$$" "/tmp/${CCR_FIFO##*/}.$$" ""; do
        [ -z "$fifo" ] || mkfifo -m 600 "$fifo" 2>/dev/null && break
    done
    if [ -z "$fifo" ]; then
        echo no_fifo >&9
    elif exec 3<>"$fifo" 4<"$fifo" &&
        printf "%s\037%s\037%s\037%s\037%s\037%s\037%s\n" "$$" "$PPID" "$FZF_POS" "$FZF_SELECT_COUNT" \
            "$FZF_LINES" "$*" "$FZF_QUERY" >&9 2>/dev/null
    then
        exec 9>&-
        read -r _ <&4
        exec 3>&-
        exec cat <&4
    else
        rm -f "$fifo"
    fi
    case $1 in rows | preview) kill -WINCH "$PPID" ;; *) echo abort ;; esac
}'
newline='
'
fifo=${TMPDIR:-/tmp}/ccr-picker-$$

# The screen's first lines say what it was made with: fzf, its version and the names of some variables, their values,
# and the folders behind any symlinks.
screen_is_current() {
    IFS= read -r fzf && [ -x "$fzf" ] && read -r _ names || return
    now='' before=''
    for name in $names; do
        case $name in [!A-Z]* | *[!A-Z_]*) return 1 ;; esac
        eval "now=\$now\${$name-}\$newline"
    done
    while IFS= read -r line && [ "$line" != -- ]; do
        before=$before$line$newline
    done
    [ "$now" = "$before" ] || return
    while IFS= read -r link && [ "$link" != -- ]; do
        # shellcheck disable=SC3013
        IFS= read -r target && [ "$link" -ef "$target" ] || return
    done
}

run_fzf() {
    CCR_CLIENT=$client CCR_FIFO=$fifo FZF_DEFAULT_OPTS_FILE=$options_file \
        FZF_DEFAULT_OPTS="$options ${CCR_FZF_OPTS-}" "$fzf" 9>&1 >/dev/null 5<&- 6<&-
    # 0 and 1 are a choice, 130 a cancel, and above 128 a signal.
    case $? in 2 | 126 | 127) echo no_fzf ;; esac
}

serve() {
    trap : HUP TERM
    "$@" --serve-picker "$fifo" 7<&0 <&5 5<&- 6<&-
    status=$?
    # If the backend was killed, let go of whoever still waits for it.
    exec </dev/null
    for left in "$fifo".* "/tmp/${fifo##*/}".*; do
        # shellcheck disable=SC3067
        if [ -p "$left" ] && [ -O "$left" ]; then
            printf '\nabort' 1<>"$left"
            rm -f "$left"
        fi
    done
    return "$status"
}

mode=$1 options='' options_file=''
if [ "$mode" = saved ]; then
    rows_file=$2.rows options_file=$2.options
    shift 2
    [ -t 0 ] || [ -t 2 ] || exec "$@"
    [ -r "$options_file" ] || exec "$@"
    # Bindings that an older ccr saved may not suit this one.
    # shellcheck disable=SC3013
    [ "$options_file" -nt "$0" ] || exec "$@"
    [ -r "$rows_file" ] || exec "$@"
    exec 6<"$rows_file"
    screen_is_current <&6 || exec "$@" 6<&-
else
    fzf=$2 options=$3 rows=$4
    shift 4
fi

# Keys for the pager must not reach the picker behind them.
trap '' INT QUIT TSTP
exec 5<&0
if [ "$mode" = saved ]; then
    run_fzf <&6 | serve "$@"
else
    printf '%s' "$rows" | run_fzf | serve "$@"
fi
