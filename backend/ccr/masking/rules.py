"""Where the secrets in a text are."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from ccr import paths
from ccr.masking import cleared, named
from ccr.masking.values import is_jumbled, is_placeholder, is_random

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

Span = tuple[int, int]

# The rule set knows each provider's exact format, and is made to raise no false alarm. These go by the surroundings,
# and each needs an entry in `signs`. A pattern that starts with fixed text is ten times quicker.
_CERTAIN = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s:/@\"'<>]{0,100}:((?!\d+/)[^\s/\"'<>]{1,200}(?:/[^\s/@\"'<>]{1,99})?)@[\w\[$]",
        r"PRIVATE KEY(?: BLOCK)?-----((?:(?:\s|\\[nr])+(?:\d+[\t→:|])?[\w+/=]{16,})+(?:\s+[\w+/]+=+)?)",
        r"A(?<![A-Z0-9]A)[KS]IA()[A-Z0-9]{16}(?![A-Za-z0-9])",
        r"curl (?:[^\n|;&]|\\\n){0,300}?(?:-u|--user) [\"']?[\w.@-]{1,100}:([^\s\"']+)",
        *(rf"{lead} [\"']?([^\s\"']+)" for lead in ("sshpass -p", "IDENTIFIED BY", r"redis-cli [^\n|;&]{0,80}?-a")),
        r"m(?:ysql|ariadb)(?:-?dump|-?admin)? [^\n|;&]{0,200}?(?<= )-p(?!\d+:\d)[\"']?([^\s\"']+)",
        r"PASS(?:WORD|WD|(?<=_PASS)(?<!PROXY_PASS))\"?,?\s{1,40}\"?value\"?: [\"']?([^\s\"']*[^\s\"',}])",  # Kubernetes
        r"machine \S{1,200}\s{1,9}login \S{1,200}\s{1,9}password (\S+)",  # .netrc
        r":5432:(?!\d)[\w*-]{1,64}:[\w*@.-]{1,64}:([^\s\"']+)",  # .pgpass
        r"(?m)requirepass [\"']?(?![\w./-]*(?:\.conf|/))([^\s\"']+)[\"']?$",
        r"temporary password (?:is generated )?for [\w@.'-]{1,64}: (\S{6,})",
    )
]
_IF_RANDOM = [
    re.compile(pattern)
    for pattern in (
        *(
            rf"{start}(?<![A-Za-z0-9_-]{start}){rest}()[\w-]{{16,}}"
            for start, rest in (
                ("sk", "(?:-|_live_|_test_)"),
                ("rk_", "(?:live|test)_"),
                ("whsec_", ""),
                ("g", "(?:h[pousr]_|ithub_pat_|lpat-)"),
                ("xox", "[abprs]-"),
            )
        ),
        *(rf"{lead} ([\w.~+/=-]{{16,}})" for lead in ("earer", "ion: (?:[Bb]asic|[Tt]oken)")),
        r"://([\w-]{20,})@",
    )
]
_LONG_RUN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+=-]{15,}")
_is_hash = re.compile(r"[0-9a-f-]+").fullmatch
_is_dated = re.compile(r"20\d\d-[01]\d-[0-3]\d-").match


def possible_keys(text: str) -> Iterator[str]:
    """A telling part of each. Without one, the rule set can find nothing, and need not be loaded, which takes 0.4 s."""
    for run in _LONG_RUN.finditer(text):
        before = text[max(run.start() - 3, 0) : run.start()]
        is_assigned = ("=" in before or ":" in before) and not _is_dated(run[0])
        if is_jumbled(run[0]) and (is_assigned or not _is_hash(run[0])):
            yield max(re.split("[_+=-]", run[0]), key=len)[1:]  # A flag, as in `-pKEY`, may be its first letter.


def secrets_in(text: str, with_keys: bool) -> list[Span]:
    return [
        *(_by_rule_set(text) if with_keys and any(possible_keys(text)) else ()),
        *_by_shape(text),
        *named.secrets_in(text),
    ]


@cache
def scanner() -> Scanner:
    """Compiling the rules takes seconds, so they are kept in the cache."""
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=paths.secret_rules_dir()), base64=False)


def _by_rule_set(text: str) -> Iterator[Span]:
    # One byte for each character, so that its offsets are the text's. NULs would have it guess at UTF-16.
    if cleared.has(data := text.encode("ascii", "replace").replace(b"\0", b" ")):
        return
    if not (findings := scanner().scan(data)):
        cleared.add(data)
    for finding in findings:
        if finding.visible or "secret" in finding.rule_id:
            yield finding.location["start_offset"], finding.location["end_offset"]


def _by_shape(text: str) -> Iterator[Span]:
    """A pattern's group is the secret; if that is empty, the whole match is."""
    for pattern in (*_CERTAIN, *_IF_RANDOM):
        for found in pattern.finditer(text):
            group = 1 if found[1] else 0
            value = found[group].lstrip()
            if not is_placeholder(value) and (pattern in _CERTAIN or is_random(value)):
                yield found.end(group) - len(value), found.end(group)
