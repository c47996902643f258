# ccr for fish 3.4 and later. The public functions are made here, because CCR_CMD and CCC_CMD may rename them.
set -g __ccr_names ccr ccc
test -z "$CCR_CMD"; or set __ccr_names[1] $CCR_CMD
test -z "$CCC_CMD"; or set __ccr_names[2] $CCC_CMD

function $__ccr_names[1] --description 'Find a Claude Code session and resume it'
    __ccr_run ccr $__ccr_names[1] $argv
end

function $__ccr_names[2] --description 'Find a Claude Code or Codex session and resume it'
    __ccr_run ccc $__ccr_names[2] $argv
end

function __ccr_bind
    set -l key ctrl-g
    set -q CCR_KEY; and set key "$CCR_KEY"
    # Escape sequences work in fish 3 and 4; names such as ctrl-g only in 4.
    switch $key
        case '' none
            return
        case 'ctrl-*' '^*'
            set key (string unescape -- \\c(string sub --start -1 -- $key | string lower))
        case 'alt-*'
            set key \e(string sub --start -1 -- $key)
    end
    set -g __ccr_key $key
    for mode in default insert
        bind --mode $mode $key __ccr_widget
    end
end

function __ccr_uninstall --on-event ccr_uninstall
    for mode in default insert
        set -q __ccr_key; and bind --erase --mode $mode $__ccr_key
    end
    complete --erase --command $__ccr_names[1] --command $__ccr_names[2]
    functions --erase $__ccr_names __ccr_bind __ccr_uninstall
    set --erase __ccr_names __ccr_key
end

if status is-interactive
    complete --command $__ccr_names[1] --no-files --keep-order --arguments '(__ccr_complete ccr)'
    complete --command $__ccr_names[2] --no-files --keep-order --arguments '(__ccr_complete ccc)'
    __ccr_bind
end
