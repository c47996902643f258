# ccr for zsh. Aliases are off while this loads, since zsh would expand them inside the functions.
if [[ -o aliases ]]; then
    'builtin' 'unsetopt' 'aliases'
    __ccr_had_aliases=1
fi

# Where this shell's replies go.
function __ccr_find_stem {
    __ccr_stem=("${TMPDIR:-/tmp}/ccr-$$")
    [[ -w ${TMPDIR:-/tmp}/. ]] || __ccr_stem=("/tmp/ccr-$$")
}

# __ccr_backend PROGRAM NAME MODE REPLY [ARGS...]
function __ccr_backend {
    emulate -L zsh
    local cache=${CCR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ccr} picker='' program=$1
    local -a backend=(ccr-backend --as "$1" --name "$2" --mode "$3" --reply "$4" --shell zsh)
    shift 4
    if ! whence -p ccr-backend >/dev/null; then
        print -u2 "ccr: ccr-backend is not on PATH; run ./install.sh in the ccr checkout"
        return 1
    fi
    if [[ $# -eq 0 && -f $cache/screens/picker ]]; then
        IFS= read -r picker <$cache/screens/picker
    fi
    if [[ $picker == */picker.sh && -f $picker ]]; then
        command sh $picker saved $cache/screens/$program "${backend[@]}"
    else
        command "${backend[@]}" "$@"
    fi
}

# direnv and its like set a folder's variables at the next prompt, which is too late for the agent. Other prompt hooks
# must wait: they would tell the terminal that the command has ended. So must devenv's, which starts or ends a shell.
function __ccr_run_hooks {
    local __ccr_hook
    for __ccr_hook in "${precmd_functions[@]-}"; do
        case $__ccr_hook in
        *devenv*) ;;
        *env* | _mise_* | _fnox_*) builtin typeset -f -- "$__ccr_hook" >/dev/null && { "$__ccr_hook" || : } ;;
        esac
    done
    return 0
}

# __ccr_enter FOLDER [NAME=VALUE...] [AGENT ARGS...]
# The variables are for the agent alone, and an empty one is unset.
# This and __ccr_run keep the user's options, which their cd hooks and their own `claude` function may rely on.
function __ccr_enter {
    builtin cd -- "$1" || return
    shift
    [[ $# -gt 0 ]] || return 0
    __ccr_run_hooks
    while [[ ${1-} == [[:upper:]_]*=* && ${1%%=*} != *[^[:upper:][:digit:]_]* ]]; do
        if [[ -n ${1#*=} ]]; then
            local -x "$1"
        else
            local "${1%%=*}"
            builtin unset "${1%%=*}"
        fi
        shift
    done
    [[ $# -gt 0 && $1 != *[^[:alnum:]_-]* ]] || return 0
    # Only the agent's name is evaluated, so that an alias applies whenever it was defined.
    builtin eval "shift; $1 \"\$@\""
}

# __ccr_run PROGRAM NAME [ARGS...]
function __ccr_run {
    # Arrays, because `allexport` would export anything else to the agent.
    local -a __ccr_reply __ccr_fields __ccr_stem
    __ccr_find_stem
    __ccr_reply=("${__ccr_stem[@]}.$RANDOM$RANDOM")
    __ccr_backend "$1" "$2" command "${__ccr_reply[@]}" "${@:3}" || return
    [[ -f ${__ccr_reply[@]} && -O ${__ccr_reply[@]} && ! -L ${__ccr_reply[@]} ]] || return 0
    # The dot keeps a last field that is empty or ends in a newline.
    __ccr_fields=("${(@0)$(<"${__ccr_reply[@]}"; builtin print -n .)}")
    command rm -f -- "${__ccr_reply[@]}"
    builtin shift -p __ccr_fields
    __ccr_enter "${__ccr_fields[@]}"
}

function __ccr_widget {
    emulate -L zsh
    # At a continuation prompt, the line would become part of the unfinished command.
    [[ $CONTEXT == start ]] || return 1
    local name=$__ccr_names[1] line
    local -a __ccr_stem
    __ccr_find_stem
    line=$(__ccr_backend ccc $name widget $__ccr_stem.0 </dev/tty)
    if [[ -n $line ]]; then
        (( $+aliases[$name] )) && line=\\$line
        zle push-line
        BUFFER=$line
        zle accept-line
    fi
    zle reset-prompt
}

function __ccr_candidates {
    emulate -L zsh
    local program=ccr
    [[ $1 == $__ccr_names[2] ]] && program=ccc
    reply=(${(f)"$(__ccr_backend $program $1 command '' --complete "${@:2}" 2>/dev/null)"})
}

function __ccr_complete {
    local -a reply described
    __ccr_candidates $words[1] "${(@Q)words[2,CURRENT-1]}" "$PREFIX"
    (( ${reply[(I):directory]} )) && _files -/
    (( ${reply[(I):file]} )) && _files
    described=(${${reply:#:*}/$'\t'/:})
    _describe -V ccr described
}

# For a zsh that never runs compinit.
function __ccr_complete_plainly {
    emulate -L zsh
    local -a typed
    local position
    read -cA typed
    read -cn position
    __ccr_candidates $typed[1] "${(@)typed[2,position-1]}" "$1"
    reply=(${${reply:#:*}%%$'\t'*})
}

function __ccr_register_completion {
    emulate -L zsh
    precmd_functions=(${precmd_functions:#__ccr_register_completion})
    if (( $+functions[compdef] )); then
        compdef __ccr_complete $__ccr_names
    else
        compctl -V ccr -K __ccr_complete_plainly + -f $__ccr_names
    fi
}

function __ccr_bind {
    emulate -L zsh
    local key=${CCR_KEY-ctrl-g} keymap
    case $key in
    '' | none) return 0 ;;
    ctrl-?) key=^${key#ctrl-} ;;
    alt-?) key=\\e${key#alt-} ;;
    esac
    zle -N __ccr_widget
    for keymap in emacs viins vicmd; do
        bindkey -M $keymap $key __ccr_widget
    done
}

function {
    emulate -L zsh
    typeset -ga __ccr_names=(${CCR_CMD:-ccr} ${CCC_CMD:-ccc})
    eval "function $__ccr_names[1] { __ccr_run ccr $__ccr_names[1] \"\$@\" }"
    eval "function $__ccr_names[2] { __ccr_run ccc $__ccr_names[2] \"\$@\" }"

    if [[ -o interactive ]]; then
        # compinit may come later in the rc file, and zsh-vi-mode rebinds every key at the first prompt.
        typeset -ga precmd_functions zvm_after_init_commands
        precmd_functions+=(__ccr_register_completion)
        zvm_after_init_commands+=(__ccr_bind)
        __ccr_bind
    fi
}

if (( ${+__ccr_had_aliases} )); then
    unset __ccr_had_aliases
    setopt aliases
fi
