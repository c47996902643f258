#!/bin/sh
# Installs or upgrades ccr for the current user, then runs `ccr setup`.
set -eu

usage() {
    cat <<'EOF'
Usage: ./install.sh [--from SOURCE] [--meaning] [options of ccr setup]
       ./install.sh --uninstall

Installs ccr into an environment of its own, links the executables into
CCR_INSTALL_DIR (default ~/.local/bin) and runs `ccr setup`. Run it again to upgrade.

  --from SOURCE  A wheel, a folder or a git+https:// URL (default: this checkout).
  --meaning      Also rank searches by meaning: 260 MB in all, and a 24 MB model.
  --cmd NAME     Give the shell function this name.
  --tip          Print a one-line hint when a shell starts.
  --no-rc        Leave the rc files alone.
  --no-tools     Do not get fzf or ripgrep.
  --uninstall    Remove all of it. Sessions and the record of deletions stay.

PYTHON names the Python to use (3.14 or later).
EOF
}

say() { printf '%s\n' "$@" >&2; }

fail() {
    printf 'install.sh: ' >&2
    say "$@"
    exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# The newest Python for which every library has a build, as in .python-version.
preferred=3.14

runs() { "$1" -c 'import sqlite3' >/dev/null 2>&1; }
is_fit() { "$1" -c 'import sqlite3, sys; sys.exit(sys.version_info < (3, 14))' >/dev/null 2>&1; }
version_of() { "$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])'; }
is_preferred() { is_fit "$1" && [ "$(version_of "$1")" = "$preferred" ]; }

# From /, where no .python-version redirects the shims of pyenv and its like.
find_python() (
    cd /
    for test in is_preferred is_fit; do
        for candidate in python3 "python$preferred" python3.15 python \
            "/opt/homebrew/bin/python$preferred" /opt/homebrew/bin/python3 /usr/local/bin/python3; do
            if "$test" "$candidate"; then
                found=$(command -v "$candidate")
                case $found in */shims/*) "$found" -c 'import sys; print(sys.executable)' ;; *) echo "$found" ;; esac
                return
            fi
        done
    done
)

uv_venv() { uv venv --quiet --no-project --python "$1" "$environment"; }

create_environment() {
    if has uv; then
        if [ -n "${PYTHON-}" ] || is_preferred "$python" || ! uv_venv "$preferred"; then
            [ -n "$python" ] && uv_venv "$python"
        fi
    elif "$python" -c 'import ensurepip' 2>/dev/null; then
        "$python" -m venv "$environment"
    else
        "$python" -m venv --without-pip "$environment"
    fi
}

# Debian and Ubuntu ship Python without the part that puts pip into an environment. Any other pip will do.
check_installer() {
    has uv && return
    [ -n "$python" ] || fail "ccr needs Python 3.14 or later, and none was found." \
        "Install one (brew install python@$preferred, or your system's python3 package), or install uv," \
        "which needs no root and fetches a Python itself: https://docs.astral.sh/uv/"
    "$python" -c 'import ensurepip' 2>/dev/null && return
    "$python" -m pip --help 2>/dev/null | grep -q -e '--python ' && return
    fail "$python cannot create an environment, because its venv package is missing." \
        "Run: sudo apt install python$(version_of "$python")-venv" \
        "Without root, install uv instead: https://docs.astral.sh/uv/" \
        "Then run this script again."
}

# Compiling now saves the first commands from doing it.
install_package() {
    if has uv; then
        uv pip install --quiet --python "$environment/bin/python" --compile-bytecode \
            --upgrade --reinstall-package ccr-sessions "$source"
    else
        set -- install --quiet --disable-pip-version-check --no-user --compile --upgrade --force-reinstall "$source"
        if "$environment/bin/python" -m pip --version >/dev/null 2>&1 ||
            "$environment/bin/python" -m ensurepip >/dev/null 2>&1; then
            "$environment/bin/python" -m pip "$@"
        else
            "$python" -m pip --python "$environment/bin/python" "$@"
        fi
    fi
}

put_back() {
    rm -rf "$environment"
    [ ! -e "$environment.old" ] || mv "$environment.old" "$environment"
}

main() {
    data=${XDG_DATA_HOME:-$HOME/.local/share}/ccr
    environment=$data/venv
    source=
    uninstall=
    meaning=
    extra=
    # Keeps the options that are for `ccr setup`.
    remaining=$#
    while [ "$remaining" -gt 0 ]; do
        argument=$1
        shift
        remaining=$((remaining - 1))
        case $argument in
            -h | --help) usage && return ;;
            --uninstall) uninstall=yes ;;
            --meaning) meaning=yes ;;
            --from=*) source=${argument#*=} ;;
            --from)
                [ "$remaining" -gt 0 ] || fail "--from needs a wheel, a folder or a git URL."
                source=$1
                shift
                remaining=$((remaining - 1))
                ;;
            *) set -- "$@" "$argument" ;;
        esac
    done

    # An upgrade was killed.
    [ ! -e "$environment.old" ] || put_back

    if [ -n "$uninstall" ]; then
        [ -d "$environment" ] || fail "ccr is not installed in $environment." \
            "If pipx or uv installed it, run: ccr setup --uninstall"
        runs "$environment/bin/python" || fail "the Python of $environment is gone." \
            "Run this script without --uninstall to repair it, then try again."
        "$environment/bin/ccr" setup --uninstall --links "$@"
        rm -rf "$environment" "$data/models"
        rmdir "$data" 2>/dev/null || true
        say "ccr is uninstalled."
        return
    fi

    if [ -z "$source" ]; then
        source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
        [ -d "$source/backend/ccr" ] || fail "run this script from a checkout of ccr, or give --from SOURCE."
    elif [ -d "$source" ]; then
        # A bare name would be taken for a package on the index.
        source=$(CDPATH='' cd -- "$source" && pwd)
    fi
    [ -z "${PYTHON-}" ] || is_fit "$PYTHON" || fail "PYTHON=$PYTHON is not Python 3.14 or later with sqlite3."
    python=${PYTHON:-$(find_python)}
    check_installer

    say "Installing ccr into $environment"
    # An environment that suits is upgraded in place, and another is set aside, so a failure leaves the old ccr running.
    if ! is_fit "$environment/bin/python" || { [ -n "$meaning" ] && ! is_preferred "$environment/bin/python"; }; then
        mkdir -p "${data%/*}"
        [ -d "$data" ] || mkdir -m 700 "$data"
        # The extra stays.
        for held in "$environment"/lib/*/site-packages/onnxruntime; do
            [ ! -d "$held" ] || extra=yes
        done
        [ ! -e "$environment" ] || mv "$environment" "$environment.old"
        trap put_back EXIT
        trap 'exit 130' HUP INT TERM
        create_environment || fail "could not create $environment; the reason is above."
    fi
    if ! is_preferred "$environment/bin/python"; then
        say "Using Python $(version_of "$environment/bin/python"), for want of $preferred, which ranking by meaning needs." \
            ${extra:+"Searches will go by words alone."}
        extra=
    fi
    case ${meaning:-$extra}:$source in
        yes:*://*) source="ccr-sessions[meaning] @ $source" ;;
        yes:*) source="${source}[meaning]" ;;
    esac
    install_package || fail "could not install $source; the reason is above."
    trap - EXIT
    if [ -e "$environment.old" ]; then
        # In one step, so that half of it is never put back.
        rm -rf "$environment.gone"
        mv "$environment.old" "$environment.gone"
        rm -rf "$environment.gone"
    fi
    "$environment/bin/ccr" setup --links "$@"
    [ -z "$meaning" ] || "$environment/bin/ccr" meaning on --yes
}

main "$@"
