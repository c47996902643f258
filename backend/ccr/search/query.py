"""The query language."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ccr import sources
from ccr.errors import MisuseError
from ccr.model import Role
from ccr.search import dates
from ccr.search.terms import Pattern, Term

FILTERS = (
    "file",
    "cmd",
    "by",
    "dir",
    "branch",
    "agent",
    "model",
    "pr",
    "date",
    "since",
    "before",
    "in",
    "not",
    "account",
    "is",
)
STATES = ("pinned", "running", "fork")
LENGTH_LIMIT = 4000
_CURLY_QUOTES = str.maketrans("“”„", '"""')
_SPEAKERS: dict[str, tuple[Role, ...]] = {
    "me": ("user",),
    "agent": ("assistant", "command", "path", "thinking", "output", "subagent"),
}
# A quote opens a phrase only at the start of a word or a filter's value, so `say("hi")` can be searched for as it is.
_TOKEN = re.compile(rf'((?:not:)?(?:(?:{"|".join(FILTERS)}):)?)(?:"((?:\\"(?!\s*\Z)|[^"]|"(?=\S))*)("?)|(\S*))', re.I)
_WIDE_PUNCTUATION = "[\u3001\u3002\uff01\uff09\uff0c\uff1a\uff1b\uff1f]+"
_AFTER_A_PHRASE = r"(?:['\u2019][a-z]{1,2}|[.,;:!?)])[.,;:!?)]*(?!\S)|-(?=\w)|(?=[^\0-\x7f])"
# A quote that ends a phrase though no space follows it. Unless the punctuation is wide, no later quote may end it.
# Pasted JSON, as in `"name": "value"`, stays one phrase.
_CLOSING = re.compile(rf'(?<=[^\s\\])"(?!: ")(?:{_WIDE_PUNCTUATION}|(?:{_AFTER_A_PHRASE})(?=[^"]*(?:\Z|[\s:]"\S)))')


class Filter(Struct):
    name: str
    value: str
    is_negated: bool = False
    period: tuple[float, float] = (0, 0)


class Query(Struct):
    words: list[Term] = []
    """As they were typed. A quoted one must occur in the session; the others rank it."""
    commands: list[Term] = []
    excluded: list[Term] = []
    filters: list[Filter] = []
    pattern: Pattern | None = None
    roles: tuple[Role, ...] | None = None
    deep: bool = False
    is_exact: bool = False
    """Every word must occur."""
    ignored: list[tuple[str, MisuseError]] = []
    """The filters that a forgiving parse left out, as they were typed, and why."""

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.commands or self.excluded or self.filters or self.pattern or self.roles)


def from_arguments(arguments: list[str]) -> str:
    """One argument is a whole query. Among several, one that holds a space was quoted as a phrase."""

    def requoted(argument: str) -> str:
        token = _TOKEN.match(argument)
        prefix = token[1] if token else ""
        return f'{prefix}"{argument[len(prefix) :]}"' if " " in argument and not {*'"“'} & {*argument} else argument

    return " ".join(map(requoted, arguments) if len(arguments) > 1 else arguments)


def parse(text: str, *, regex: bool = False, deep: bool = False, exact: bool = False, forgiving: bool = False) -> Query:
    """`forgiving` is for a query that is still being typed: it leaves out whatever does not make sense yet."""
    if len(text) > LENGTH_LIMIT and not forgiving:
        raise MisuseError("search.too_long", limit=LENGTH_LIMIT)
    query = Query(deep=deep, is_exact=exact)
    words: list[tuple[str, bool]] = []
    excluded: list[str] = []
    for prefix, value, written in _tokens(text[:LENGTH_LIMIT] if regex else _with_plain_quotes(text[:LENGTH_LIMIT])):
        is_negated = prefix.startswith("not:")
        name = prefix.removeprefix("not:").removesuffix(":")
        if not prefix:
            words.append((written, False) if regex else (value, value != written))
        elif not value.strip():
            if not forgiving:
                raise MisuseError("search.no_value", filter=prefix)
        elif not name or name == "not":
            excluded.append(value)
        else:
            try:
                _add_filter(query, name, value, is_negated)
            except MisuseError as error:
                if not forgiving:
                    raise
                query.ignored.append((prefix + written, error))
    query.excluded += [Term(word, query.roles) for word in excluded]
    if regex and words:
        query.pattern = Pattern(" ".join(word for word, _ in words))
    else:
        query.words = [Term(word, query.roles, is_quoted) for word, is_quoted in words if word.strip()]
    return query


def _with_plain_quotes(text: str) -> str:
    """Straight, and with a space in place of punctuation that would keep a phrase open, as in `why "rate limit"?`."""
    text, position = text.translate(_CURLY_QUOTES), 0
    while position < len(text) and (token := _TOKEN.match(text, position)):
        position = token.end() + 1
        if token[2] and (closing := _CLOSING.search(text, token.start(2) + 1)) and closing.start() < token.end(2):
            text, position = f'{text[: closing.start()]}" {text[closing.end() :]}', closing.start() + 2
    return text


def _tokens(text: str) -> Iterator[tuple[str, str, str]]:
    """Each token's prefix, its value, and the value as it was written. An open quote runs to the end."""
    for token in _TOKEN.finditer(text):
        if token[0]:
            value = token[4] if token[2] is None else token[2].replace('\\"', '"')
            yield token[1].lower(), value, token[0][len(token[1]) :]


def _add_filter(query: Query, name: str, value: str, is_negated: bool) -> None:
    lowered = value.lower()
    match name:
        case "cmd":
            (query.excluded if is_negated else query.commands).append(Term(value, ["command"], is_quoted=True))
        case "by" if lowered in _SPEAKERS:
            speaker = next(other for other in _SPEAKERS if (other == lowered) != is_negated)
            query.roles = (query.roles or ()) + _SPEAKERS[speaker]
        case "in" if lowered == "all":
            query.deep = not is_negated
        case "agent" if any(agent.startswith(lowered) for agent in sources.AGENTS):
            query.filters.append(Filter(name, lowered, is_negated))
        case "pr" if re.fullmatch("#?[0-9]{1,10}", value):
            query.filters.append(Filter(name, value.lstrip("#"), is_negated))
        case "date" | "since" | "before" if period := (dates.span if name == "date" else dates.period)(value):
            query.filters.append(Filter(name, value, is_negated, period))
        case "is" if lowered in STATES:
            query.filters.append(Filter(name, lowered, is_negated))
        case "file" | "dir" | "branch" | "model" | "account":
            query.filters.append(Filter(name, value, is_negated))
        case _:
            hint = "date" if name in ("since", "before") else name
            raise MisuseError(f"search.bad_{hint}", filter=name, value=value, agents=", ".join(sources.AGENTS))
