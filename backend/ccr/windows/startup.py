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

# After the rc files have run, since they may change folder. Debian's /etc/profile also resets PATH, so the folder in
# which ccr sees the agent is added as a last resort.
_POSIX = 'trap : INT; PATH="$PATH$2"; \\cd "$1" && {command}; exec {shell} -l'
_POSIX_SHELLS = ("sh", "dash", "ksh", "mksh")
# Where ccr has shell code, that enters the folder, so that direnv and its like run first. The rc files may not load it.
_BASH_OR_ZSH = 'trap : INT; PATH="$PATH$2"; . "$3"; __ccr_enter "$1" {command}; exec {shell} -l'
_FISH = (
    'set -gx PATH "$PATH$argv[2]"; set -p fish_function_path $argv[3]; __ccr_enter $argv[1] {command}; exec {shell} -l'
)
_CODE = {"bash": "bash/ccr.bash", "zsh": "zsh/ccr.plugin.zsh", "fish": "fish/functions"}


def login_shell() -> str:
    return os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"


def _through_shell(plan: Plan) -> list[str]:
    """Runs the agent as the user would, so that their aliases and PATH apply, and then leaves them at a prompt."""
    shell = login_shell()
    name = os.path.basename(shell)
    command = plan.fields[1:] if name in _CODE else plan.command
    words = {"command": " ".join(quote(word, name) for word in command), "shell": quote(shell, name)}
    agent = shutil.which(plan.command[0])
    arguments = [plan.folder, f":{os.path.dirname(agent)}" if agent else ""]
    if name in _CODE:
        arguments.append(os.path.join(paths.shell_dir(), _CODE[name]))
        script = [_FISH.format_map(words)] if name == "fish" else [_BASH_OR_ZSH.format_map(words), name]
        return [shell, "-l", "-i", "-c", *script, *arguments]
    if name in _POSIX_SHELLS:
        return [shell, "-l", "-i", "-c", _POSIX.format_map(words), name, *arguments]
    return [shell, "-i", "-c", "{command}; exec {shell} -l".format_map(words)]


def write_script(plan: Plan) -> str:
    lines = ['rm -f -- "$0"']
    if os.path.basename(login_shell()) not in _CODE:
        lines += [f"export {name}={shlex.quote(to)}" if to else f"unset {name}" for name, to in plan.variables.items()]
    lines += [f"cd {shlex.quote(plan.folder)} || exit", f"exec {shlex.join(_through_shell(plan))}"]
    descriptor, path = tempfile.mkstemp(
        ".sh", "resume-", paths.make_private_dir(os.path.join(paths.data_dir(), "windows"))
    )
    with open(descriptor, "wb") as script:
        script.write(os.fsencode("\n".join(lines) + "\n"))
    return path
