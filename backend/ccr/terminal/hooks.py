"""What direnv and its like would do at the next prompt, for an agent that no shell function starts."""

import os
import shutil
import subprocess
import sys

# Each command prints bash code. It is run if the variable shows that the user's shell has the hook. direnv leaves no
# such sign outside a project, and loads only what the user has allowed.
_HOOKS = {
    "mise hook-env -s bash": "MISE_SHELL",
    "fnox hook-env -s bash": "FNOX_SHELL",
    "shadowenv hook": "__shadowenv_data",
    "direnv export bash": "PATH",
}
_PRINT_VARIABLES = "import os, sys; sys.stdout.buffer.write(b'\\0'.join(map(b'='.join, os.environb.items())))"
# bash and Python change these by themselves.
_NOT_FROM_HOOKS = ("_", "SHLVL", "OLDPWD", "LC_CTYPE")


def applied_to(environment: dict[str, str]) -> dict[str, str]:
    """The variables once the hooks have run in the current folder."""
    hooks = [hook for hook, sign in _HOOKS.items() if sign in environment and shutil.which(hook.split()[0])]
    if not hooks or not shutil.which("bash"):
        return environment
    script = "".join(f'eval "$({hook})" >&2; ' for hook in hooks) + 'exec "$@"'
    command = ["bash", "-c", script, "bash", sys.executable, "-I", "-S", "-c", _PRINT_VARIABLES]
    result = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
    if result.returncode:
        return environment
    entries = (entry.partition("=") for entry in os.fsdecode(result.stdout).split("\0"))
    changed = {name: value for name, _, value in entries if name not in _NOT_FROM_HOOKS}
    return changed | {name: environment[name] for name in _NOT_FROM_HOOKS if name in environment}
