"""The script that a new terminal window runs.

Terminals each re-read their arguments in their own way (tmux formats, AppleScript, Konsole's variables), so they are
given only this script's path, and never a folder's name.
"""

import os
import pwd
import shlex
import shutil
import tempfile

from ccr import paths
from ccr.launch import Plan, quote
from ccr.sources import AGENTS, agent_named

# After the rc files have run, since they may change folder. Debian's /etc/profile also resets PATH, so the folder in
# which ccr sees the agent is added as a last resort.
_READY = "command -v {agent} >/dev/null && {note} agent=found || {note} agent=missing"
# The prompt that follows is another shell's, which could not bring back an agent that Ctrl-Z has stopped. So that goes
# on at once; by recursion, since bash leaves a loop when a job stops. The signals' numbers differ on macOS.
_WAIT = '__ccr_wait() {{ case $1 in 14[5-8]) fg; __ccr_wait $?;; *) {note} "status=$1";; esac; }}'
_BEFORE = f'trap : INT; PATH="$PATH$2"; {_WAIT}'
_AFTERWARDS = "__ccr_wait $?; exec {shell} -l"
_POSIX = f'{_BEFORE}; {_READY}; \\cd "$1" && {{command}}; {_AFTERWARDS}'
_POSIX_SHELLS = ("sh", "dash", "ksh", "mksh")
# Where ccr has shell code, that enters the folder, so that direnv and its like run first. The rc files may not load it.
_BASH = f'{_BEFORE}; . "$3"; {_READY}; __ccr_enter "$1" {{command}}; {_AFTERWARDS}'
# zsh would suspend the function that waits, too.
_ZSH = f"setopt no_monitor traps_async; trap 'kill -CONT 0' TSTP; {_BASH}"
_FISH = (
    'set -gx PATH "$PATH$argv[2]"; set -p fish_function_path $argv[3];'
    " type -q {agent} && {note} agent=found || {note} agent=missing; status job-control full;"
    " __ccr_enter $argv[1] {command}; set -l result $status;"
    " while jobs | string match -qe (printf '\\t%s\\t' (_ stopped)); fg; end; {note} status=$result; exec {shell} -l"
)
_ANY_SHELL = "{note} agent=missing; {command}; exec {shell} -l"
# It adds a line to the log, for as long as somebody waits for it.
_NOTE = ("/bin/sh", "-c", 'test -f "$0" && echo "$1" >>"$0"; exit 0')
_CODE = {"bash": "bash/ccr.bash", "zsh": "zsh/ccr.plugin.zsh", "fish": "fish/functions"}


def login_shell() -> str:
    return os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"


def _through_shell(plan: Plan, note: list[str]) -> list[str]:
    """Runs the agent as the user would, so that their aliases and PATH apply, and then leaves them at a prompt."""
    shell = login_shell()
    name = os.path.basename(shell)
    command = plan.fields[1:] if name in _CODE else plan.command
    parts = {"command": command, "agent": plan.command[:1], "note": note, "shell": [shell]}
    words = {key: " ".join(quote(word, name) for word in part) for key, part in parts.items()}
    agent = shutil.which(plan.command[0])
    arguments = [plan.folder, f":{os.path.dirname(agent)}" if agent else ""]
    if name in _CODE:
        arguments.append(os.path.join(paths.shell_dir(), _CODE[name]))
        script = (
            [_FISH.format_map(words)]
            if name == "fish"
            else [(_ZSH if name == "zsh" else _BASH).format_map(words), name]
        )
        return [shell, "-l", "-i", "-c", *script, *arguments]
    if name in _POSIX_SHELLS:
        return [shell, "-l", "-i", "-c", _POSIX.format_map(words), name, *arguments]
    return [shell, "-i", "-c", _ANY_SHELL.format_map(words)]


def write_script(plan: Plan) -> str:
    descriptor, path = tempfile.mkstemp(".sh", "resume-", paths.make_private_dir(f"{paths.data_dir()}/windows"))
    open(log_of(path), "xb", opener=paths.open_private).close()
    note = [*_NOTE, log_of(path)]
    lines = ['rm -f -- "$0"', f"{shlex.join(note)} pid=$$"]
    # A tmux server has the variables of whatever started it, which may lead the agent to other sessions than ccr saw.
    agents = (agent for agent in map(agent_named, AGENTS) if agent.executable == plan.command[0])
    variables = {name: os.environ.get(name, "") for agent in agents for name in agent.variables}
    if os.path.basename(login_shell()) not in _CODE:
        variables |= plan.variables
    lines += [f"export {name}={shlex.quote(to)}" if to else f"unset {name}" for name, to in variables.items()]
    lines += [f"cd {shlex.quote(plan.folder)} || exit", f"exec {shlex.join(_through_shell(plan, note))}"]
    with open(descriptor, "wb") as script:
        script.write(os.fsencode("\n".join(lines) + "\n"))
    return path


def log_of(script: str) -> str:
    return script + ".log"


def read_notes(log: str) -> dict[str, str]:
    """How far the script has come: its `pid`, then whether the shell knows the `agent`, then that one's `status`."""
    with open(log, encoding="ascii") as file:
        return dict(line.split("=") for line in file.read().split("\n")[:-1])
