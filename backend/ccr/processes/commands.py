"""What a command line runs, and a short form of it that leaves out anything that could be a secret."""

import os
import re
from typing import Literal, NamedTuple

from ccr.sources import AGENTS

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
        return _shell(program, rest)

    shown, name = [family if family in _INTERPRETERS else program], program
    if family in _INTERPRETERS and (target := _target(rest, cwd)):
        is_module, path, rest = target
        package = _PACKAGE.match(path)
        name = path if is_module else package[1] if package else os.path.basename(path)
        if is_module:
            shown += ["-m", name]
        elif _SCRIPT.fullmatch(name) and not package:
            shown.append(name)
        else:
            shown = [name]
    shown += _safe_arguments(name, rest)
    short = " ".join(shown)[:_LONGEST]

    if _is_agent(name, path):
        return Command("agent", short)
    if name in _OWN or any(map(_HELPER.search, (*shown, os.path.basename(path)))):
        return Command("helper", short)
    return Command("tool" if family in _TOOLS else "other", short)


def _shell(program: str, arguments: list[str]) -> Command:
    operand = next((argument for argument in arguments if not argument.startswith("-")), None)
    if operand is None or {"-i", "--rcfile", "--init-file", "--init-command"}.intersection(arguments):
        return Command("shell", program)
    name = "" if any(map(_INLINE_CODE.fullmatch, arguments)) else os.path.basename(operand)
    return Command("agent" if name in AGENTS else "helper" if _HELPER.search(name) else "script", program)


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


def _is_agent(name: str, path: str) -> bool:
    """By its command, its npm package, its build for one platform, or the folder of its installed versions."""
    name = name.rpartition("/")[2].lower()
    return any(
        re.fullmatch(rf"{agent}(?:\.exe|-code(?:-.+)?|-(?:x86_64|aarch64|linux|darwin).*)?", name)
        or f"/{agent}/versions/" in path
        for agent in AGENTS
    )
