# shellcheck shell=bash
# ccr for bash 3.2 and later. Functions are declared with the keyword, which an alias of the same name cannot break.

# Where this shell's replies go.
function __ccr_find_stem {
    __ccr_stem=("${TMPDIR:-/tmp}/ccr-$$")
    [[ -w ${TMPDIR:-/tmp}/. ]] || __ccr_stem=("/tmp/ccr-$$")
}

# __ccr_backend PROGRAM NAME MODE REPLY [ARGS...]
function __ccr_backend {
    local cache=${CCR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ccr} picker='' program=$1
    local -a backend
    backend=(ccr-backend --as "$1" --name "$2" --mode "$3" --reply "$4" --shell bash)
    shift 4
    if ! builtin type -P ccr-backend >/dev/null; then
        builtin echo "ccr: ccr-backend is not on PATH; run ./install.sh in the ccr checkout" >&2
        return 1
    fi
    if [[ $# -eq 0 && -f $cache/screens/picker ]]; then
        IFS= builtin read -r picker <"$cache/screens/picker" || :
    fi
    if [[ $picker == */picker.sh && -f $picker ]]; then
        command sh "$picker" saved "$cache/screens/$program" "${backend[@]}"
    else
        command "${backend[@]}" "$@"
    fi
}

# direnv and its like set a folder's variables at the next prompt, which is too late for the agent. Other prompt hooks
# must wait: they would tell the terminal that the command has ended. So must devenv's, which starts or ends a shell.
function __ccr_run_hooks {
    local __ccr_hook __ccr_ran=' '
    local -a __ccr_hooks
    # mise and rvm bring zsh's directory hooks to bash.
    for __ccr_hook in "${chpwd_functions[@]-}"; do
        builtin declare -F -- "$__ccr_hook" >/dev/null || continue
        __ccr_ran="$__ccr_ran$__ccr_hook "
        "$__ccr_hook" || :
    done
    # Some by name, because starship and VS Code move what was in PROMPT_COMMAND to variables of their own.
    IFS=$';\n' builtin read -r -d '' -a __ccr_hooks < <(builtin printf '%s;' "${PROMPT_COMMAND[@]-}" \
        "${precmd_functions[@]-}" _direnv_hook _mise_hook _fnox_hook __shadowenv_hook) || :
    for __ccr_hook in "${__ccr_hooks[@]}"; do
        __ccr_hook=${__ccr_hook//[[:space:]]/}
        [[ $__ccr_ran != *" $__ccr_hook "* ]] || continue
        __ccr_ran="$__ccr_ran$__ccr_hook "
        case $__ccr_hook in
        *devenv*) ;;
        *env* | _mise_* | _fnox_*) builtin declare -F -- "$__ccr_hook" >/dev/null && { "$__ccr_hook" || :; } ;;
        esac
    done
    return 0
}

# __ccr_enter FOLDER [NAME=VALUE...] [AGENT ARGS...]
# The variables are for the agent alone, and an empty one is unset.
function __ccr_enter {
    builtin cd -- "$1" || return
    shift
    [[ $# -gt 0 ]] || return 0
    __ccr_run_hooks
    while [[ ${1-} == [[:upper:]_]*=* && ${1%%=*} != *[^[:upper:][:digit:]_]* ]]; do
        if [[ -n ${1#*=} ]]; then
            local "${1%%=*}"
            builtin export "${1?}"
        else
            # An unset local would let the outer value through. An exported array hides it, and is not passed on.
            local -ax "${1%%=*}"
            builtin eval "${1%%=*}=()"
        fi
        shift
    done
    [[ $# -gt 0 && $1 != *[^[:alnum:]_-]* ]] || return 0
    # Only the agent's name is evaluated, so that an alias applies whenever it was defined.
    builtin eval "shift; $1 \"\$@\""
}

# __ccr_run PROGRAM NAME [ARGS...]
function __ccr_run {
    # Arrays, because `set -a` would export anything else to the agent.
    local -a __ccr __ccr_stem
    __ccr_find_stem
    # No slices such as "${@:3}": bash 3.2 joins their words when IFS has no space.
    __ccr=("$1" "$2" command "${__ccr_stem[0]}.$RANDOM$RANDOM")
    shift 2
    __ccr_backend "${__ccr[@]}" "$@" || return
    [[ -f ${__ccr[3]} && -O ${__ccr[3]} && ! -L ${__ccr[3]} ]] || return 0
    builtin set --
    local __ccr_field
    while IFS= builtin read -r -d '' __ccr_field; do
        builtin set -- "$@" "$__ccr_field"
    done <"${__ccr[3]}"
    builtin unset __ccr_field
    command rm -f -- "${__ccr[3]}"
    __ccr_enter "$@"
}

# Prints the command line for a choice. The key's macro submits it.
function __ccr_widget {
    local line name=${__ccr_names[0]}
    local -a __ccr_stem
    __ccr_find_stem
    line=$(__ccr_backend ccc "$name" widget "${__ccr_stem[0]}.0")
    [[ -n $line ]] || return 0
    if builtin alias "$name" >/dev/null 2>&1; then
        line=\\$line
    fi
    builtin printf '%s' "$line"
}

# ble.sh runs this as a command, with the terminal, and keeps what was typed.
function __ccr_ble_widget {
    builtin set -- "$(__ccr_widget)"
    [[ -n $1 ]] || return 0
    history -s -- "$1"
    builtin eval "$1"
}

function __ccr_complete {
    local IFS=$' \t\n' program=ccr value typed=${COMP_WORDS[COMP_CWORD]-}
    local -a words
    words=("${COMP_WORDS[@]:1:COMP_CWORD-1}" "$typed")
    # Only what follows `=` is replaced, but bash 3.2 does not split the word there.
    [[ $typed != --*=* || $2 == --*=* ]] || words=("${COMP_WORDS[@]:1:COMP_CWORD-1}" "${typed%%=*}" "$2")
    [[ $1 != "${__ccr_names[1]}" ]] || program=ccc
    COMPREPLY=()
    while IFS= builtin read -r value; do
        case $value in
        :directory | :file)
            # bash 3.2 has no compopt. There, a look for files in this very process has names quoted and given a slash.
            builtin compopt -o filenames 2>/dev/null || builtin compgen -f /dev/null/ >/dev/null || :
            while IFS= builtin read -r value; do
                COMPREPLY[${#COMPREPLY[@]}]=$value
            done < <(builtin compgen -A "${value#:}" -- "$2")
            ;;
        *) COMPREPLY[${#COMPREPLY[@]}]=$value ;;
        esac
    done < <(__ccr_backend "$program" "$1" command '' --complete "${words[@]}" 2>/dev/null)
}

function __ccr_bind {
    local key=${CCR_KEY-ctrl-g} keymap step macro number
    case $key in
    '' | none) return 0 ;;
    ctrl-?) key=\\C-${key#ctrl-} ;;
    ^?) key=\\C-${key#^} ;;
    alt-?) key=\\e${key#alt-} ;;
    esac
    # ble.sh replaces readline, and expands no command in a line.
    if [[ -n ${BLE_VERSION-} ]]; then
        for keymap in emacs vi_imap vi_nmap; do
            ble-bind -m "$keymap" -c "keyseq:$key" __ccr_ble_widget
        done
        return 0
    fi
    # For a ble.sh that loads after us.
    BLE_ONLOAD+=(__ccr_bind)
    # bash 3.2 cannot edit the line from a function, so a macro does it, through keys that nobody types: put aside
    # what was typed, expand the widget into a command line, submit that, and bring the text back at the next prompt.
    # They have no ESC, which in a macro makes 3.2 leave vi's insert mode.
    # shellcheck disable=SC2016
    macro='\C-^1 \C-^2$(__ccr_widget)\C-^3\C-^4\C-^5\C-^6\C-^7'
    for keymap in emacs vi-insert; do
        number=1
        for step in end-of-line unix-line-discard shell-expand-line redraw-current-line accept-line yank \
            backward-delete-char; do
            builtin bind -m "$keymap" "\"\\C-^$number\": $step"
            number=$((number + 1))
        done
        builtin bind -m "$keymap" "\"$key\": \"$macro\""
    done
    builtin bind -m vi-command '"\C-^0": vi-append-eol'
    builtin bind -m vi-command "\"$key\": \"\\C-^0$macro\""
}

__ccr_names=("${CCR_CMD:-ccr}" "${CCC_CMD:-ccc}")
builtin eval "function ${__ccr_names[0]} { __ccr_run ccr ${__ccr_names[0]} \"\$@\"; }"
builtin eval "function ${__ccr_names[1]} { __ccr_run ccc ${__ccr_names[1]} \"\$@\"; }"

if [[ $- == *i* && (-o emacs || -o vi) ]]; then
    # nosort, new in bash 4.4, keeps the newest session first.
    builtin complete -o nosort -F __ccr_complete "${__ccr_names[@]}" 2>/dev/null ||
        builtin complete -F __ccr_complete "${__ccr_names[@]}"
    __ccr_bind
fi
