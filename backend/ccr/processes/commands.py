"""What a command line runs, and a short form of it that leaves out anything that could be a secret."""

import os
import re
from typing import Literal, NamedTuple

from ccr import paths

Kind = Literal["tool", "other", "script", "shell", "agent", "helper"]
"""A `script` is a shell that runs commands, a `shell` one that takes them. A `helper` works for an agent or for ccr."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SHELLS = _words("sh bash zsh fish dash ash ksh mksh csh tcsh nu elvish xonsh pwsh")
_OWN = _words("ccr ccc ccr-backend fzf")
_INTERPRETERS = _words("node nodejs bun deno python pypy ruby php perl java")
_RUNNERS = _words("npm npx pnpm pnpx yarn bun bunx deno uv uvx poetry pipenv pdm hatch bundle")
_TOOLS = (
    _INTERPRETERS
    | _RUNNERS
    | _words(
        "vite vitest next next-server nuxt astro remix tsc tsx ts-node nodemon webpack rollup esbuild parcel turbo nx"
        " jest storybook tailwindcss wrangler expo uvicorn gunicorn flask celery jupyter pytest rails puma sidekiq"
        " cargo cargo-watch bacon trunk go air hugo jekyll mkdocs watchexec entr dotnet gradle mvn mix make"
    )
)
# Only these arguments are ever shown, since a password can look like any other word.
_VERBS = _words(
    "dev serve server start run exec watch build preview test task worker runserver lab notebook up --watch"
)
_INLINE_CODE = re.compile(r"-[A-Za-z]{0,3}[ce]|-p|--eval(=.*)?|--print(=.*)?|eval", re.DOTALL)
_TAKES_A_FILE = _words("-r --require --import --loader --env-file -cp -classpath")
_SCRIPT = re.compile(r"[^=:]*\.(?:[cm]?[jt]sx?|py|rb|php|pl|jar|sh)")
_NAME = re.compile(r"@?[A-Za-z][\w./:@-]{0,59}")
_PACKAGE = re.compile(r".*/node_modules/((?:@[^/]+/)?[^./][^/]*)/")
_HELPER = re.compile(r"(?<![a-z])(?:mcp|lsp)(?![a-z])|modelcontextprotocol|tsserver|lang(?:uage)?-?server", re.I)
_LONGEST = 48

_AGENTS = "claude|codex|opencode|gemini|copilot|pi|qwen|kimi|goose|vibe|cline|crush"
_PLATFORM = r"(?:-(?:x86_64|aarch64|linux|darwin)[\w.-]*)?"
# Launchers keep a copy of the binary under a dot. The last few are the titles that agents give their processes.
_AGENT_PROGRAM = re.compile(
    rf"\.?(?:{_AGENTS}){_PLATFORM}(?:\.exe)?|(?:claude|kimi|qwen)-code|kimi-cli|kimi-code-.+"
    r"|vibe-(?:rs|app-server|acp)|goosed|goose-tui|pi-rpc"
)
_AGENT_PACKAGE = re.compile(
    r"(?:@anthropic-ai/claude-code|@openai/codex|opencode(?:-ai)?|@google/gemini-cli|@github/copilot"
    r"|@(?:earendil-works|mariozechner)/pi-coding-agent|@qwen-code/qwen-code|@moonshot-ai/kimi-code|kimi[-_]cli"
    rf"|@aaif/goose(?:-binary)?|mistral-vibe|cline|@cline/cli|@charmland/crush){_PLATFORM}"
)
_AGENT_FOLDER = re.compile(r"/(?:claude/versions|\.?copilot/pkg|qwen-code/lib)/")
_COMMON_NAMES = _words("gemini copilot pi qwen kimi goose vibe cline crush")
_INSTALLED = re.compile(r"(?:^|/)(?:\.[^./][^/]*|node_modules|venv)/")
_RUNS_A_PACKAGE = _words("exec dlx x tool uvx run")


class Command(NamedTuple):
    kind: Kind
    short: str


def describe(arguments: list[str], cwd: str = "") -> Command:
    """`cwd` is where a script's relative path starts."""
    # A program that sets its own title leaves it all in the first argument.
    if arguments and " " in arguments[0] and not os.path.exists(os.path.join(cwd, arguments[0])):
        arguments = arguments[0].split() + arguments[1:]
    if not arguments:
        return Command("other", "?")
    path, *rest = filter(None, arguments) if arguments[0] else ["?"]
    program = os.path.basename(path).strip("-:")
    family = re.sub(r"[\d.]+t?$|\.exe$", "", program.lower())
    if family in _SHELLS:
        return _shell(program, rest, cwd)

    shown, name = [family if family in _INTERPRETERS else program], program
    is_agent = _is_agent(path, cwd) or (family in _RUNNERS and _fetches_an_agent(family, rest))
    if family in _INTERPRETERS and (target := _target(rest, cwd)):
        is_module, path, rest = target
        package, script = _PACKAGE.match(path), os.path.join(".", path)
        name = path if is_module else package[1] if package else os.path.basename(path)
        is_agent = bool(_AGENT_PACKAGE.fullmatch(name.partition(".")[0])) if is_module else _is_agent(script, cwd)
        if is_module:
            shown += ["-m", name]
        elif _SCRIPT.fullmatch(name) and not package:
            shown.append(name)
        else:
            shown = [name]
    shown += _safe_arguments(name, rest)
    short = " ".join(shown)[:_LONGEST]

    if is_agent:
        return Command("agent", short)
    if name in _OWN or any(map(_HELPER.search, (*shown, os.path.basename(path)))):
        return Command("helper", short)
    return Command("tool" if family in _TOOLS else "other", short)


def _shell(program: str, arguments: list[str], cwd: str) -> Command:
    operand = next((argument for argument in arguments if not argument.startswith("-")), None)
    if operand is None or {"-i", "--rcfile", "--init-file", "--init-command"}.intersection(arguments):
        return Command("shell", program)
    name = "" if any(map(_INLINE_CODE.fullmatch, arguments)) else os.path.basename(operand)
    if name and _is_agent(os.path.join(".", operand), cwd):
        return Command("agent", program)
    return Command("helper" if _HELPER.search(name) else "script", program)


def _target(arguments: list[str], cwd: str) -> tuple[bool, str, list[str]] | None:
    """What an interpreter runs: whether it is a module, its name or path, and the arguments after it."""
    for position, argument in enumerate(arguments):
        previous = arguments[position - 1] if position else ""
        if _INLINE_CODE.fullmatch(argument):
            break
        if argument.startswith("-") or previous in _TAKES_A_FILE:
            continue
        is_module = previous == "-m" and bool(_NAME.fullmatch(argument))
        if is_module or _SCRIPT.fullmatch(argument) or os.path.isfile(os.path.join(cwd, argument)):
            return is_module, argument, arguments[position + 1 :]
    return None


def _safe_arguments(program: str, arguments: list[str]) -> list[str]:
    kept: list[str] = []
    names_a_program = program in ("npx", "pnpx", "bunx", "uvx")
    for argument in arguments[:3]:
        if argument in ("-y", "--yes"):
            continue
        if argument not in _VERBS and not (names_a_program and _NAME.fullmatch(argument) and "//" not in argument):
            break
        kept.append(argument)
        names_a_program = program in _RUNNERS and argument in ("run", "exec", "task")
    return kept


def _is_agent(path: str, cwd: str) -> bool:
    """By its npm package, the folder that it installs itself in, or its name. A bare name is from PATH, or a title."""
    if package := _PACKAGE.match(path):
        return bool(_AGENT_PACKAGE.fullmatch(package[1]))
    name = os.path.basename(path).lower()
    if name in _COMMON_NAMES and "/" in path:
        return not _is_the_projects_own(path, cwd)
    return bool(_AGENT_PROGRAM.fullmatch(name) or _AGENT_FOLDER.search(path))


def _is_the_projects_own(path: str, cwd: str) -> bool:
    """Whether a program was written or built in the folder where it runs, rather than installed."""
    if "/go-build" in path:
        return True
    if cwd in ("", "/", os.path.realpath(paths.home())):
        return not os.path.isabs(path) and not _INSTALLED.search(path)
    path = os.path.normpath(os.path.join(cwd, path))
    return paths.is_within(path, cwd) and not _INSTALLED.search(path[len(cwd) :])


def _fetches_an_agent(runner: str, arguments: list[str]) -> bool:
    """As `npx @google/gemini-cli` does, which then waits for it."""
    words = [argument for argument in arguments if not argument.startswith("-")]
    name = next((word for word in words if word not in _RUNS_A_PACKAGE), "")
    # `npm run NAME` and `yarn NAME` are the project's own scripts.
    is_package = runner.endswith("x") or (words[:1] != [name] and words[:1] != ["run"])
    name = re.sub(r"(?<=.)(?:@|==).*", "", name)
    return is_package and bool(_AGENT_PACKAGE.fullmatch(name) or name in ("claude", "codex"))
