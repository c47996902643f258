"""Hiding secrets in text that leaves the user's hands. Mask before cutting: half a key is not recognised."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from ccr import paths

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

MASK = "[masked]"
_SHORTEST = 8
Span = tuple[int, int]

# The rule set knows each provider's exact format, and is made to raise no false alarm. These go by the surroundings.
_CERTAIN = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s:/@\"'<>]{0,100}:([^\s/\"'<>]{1,200})@[\w\[$]",
        r"PRIVATE KEY(?: BLOCK)?-----((?:(?:\s|\\[nr])+(?:\d+[\t→:|])?[\w+/=]{16,})+(?:\s+[\w+/]+=+)?)",
        r"A(?<![A-Z0-9]A)[KS]IA()[A-Z0-9]{16}(?![A-Za-z0-9])",
        r"curl [^\n|;&]{0,300}?(?:-u|--user) [\"']?[\w.@-]{1,100}:([^\s\"']+)",
        r"mysql\w{0,5} [^\n|;&]{0,200}?(?<= )-p[\"']?([^\s\"']+)",
    )
]
_IF_RANDOM = [
    re.compile(pattern)
    for pattern in (
        r"(?<![A-Za-z0-9_-])(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-)()[\w-]{16,}",
        r"(?:Bearer|ion: Basic|ion: [Tt]oken) ([\w.~+/=-]{16,})",
    )
]
# In lower case, since a pattern that ignores case is several times slower.
_NAMED = re.compile(
    r"(pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?)[\"'`*]{0,2}(?: {0,8}(?::=|=>|[:=]) {0,8}| is | )"
    r"(?:([\"'`])([^\s\"'`]{4,4000})\2|([^\s\"'`,;&\\]{4,4000}))"
)
_is_credential = re.compile(
    r"(?:api|access|secret|private|auth|app|client|account|master|signing|encryption|license)[_ -]?$"
).search
_is_placeholder = re.compile(
    r"\$(?:[{(]|[A-Za-z_]+$)|[<{\[(…]|%[s(]|\*\*|\.\.|--|[~.]?/[a-z._]+(?:/|$)|(?i:xxx|your|example|redacted|changeme)"
    r"|(?i:none|null|true|false)$"
).match
_is_code = re.compile(r"[A-Za-z_][\w:]{0,40}(?:[(\[<{]|\??\.[A-Za-z_]{1,40}\b)").match
_has_digit_among_letters = re.compile(r"[A-Za-z]\d|\d[A-Za-z]").search
_is_words = re.compile(r"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z]))\d{0,3}+[_/-]?)++").fullmatch
_LONG_RUN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+=-]{15,}")
_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")


class Masker:
    """For one document. A secret that it has recognised once is hidden wherever else it stands."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._hidden: set[str] = set()
        self._read: set[int] = set()

    @property
    def count(self) -> int:
        """How many different secrets it has hidden."""
        return len(self._hidden)

    def learn(self, texts: Iterable[str]) -> None:
        text = "\n\n".join(texts)
        if hash(text) not in self._read:
            self._read.add(hash(text))
            self._spans(text)

    def __call__(self, text: str) -> str:
        spans = self._spans(text)
        for secret in self._known:
            if secret in text:
                spans += (found.span() for found in re.finditer(re.escape(secret), text))
        pieces, position = [], 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= position:
                pieces += [text[position:start], MASK]
                self._hidden.add(text[start:end])
            position = max(position, end)
        return "".join(pieces) + text[position:]

    def _spans(self, text: str) -> list[Span]:
        if len(text) < _SHORTEST:
            return []
        spans = [*_by_rule_set(text), *_by_shape(text), *_by_name(text)]
        # A password such as "postgres" is an ordinary word elsewhere.
        secrets = (text[start:end] for start, end in spans)
        self._known.update(secret for secret in secrets if len(secret) >= 6 and not secret.isalpha())
        return spans


def mask(text: str) -> str:
    return Masker()(text)


@cache
def scanner() -> "Scanner":
    """Compiling the rules takes seconds, so they are kept in the cache."""
    from kingfisher_sdk import Rules, Scanner

    folder = paths.from_env("KF_RULE_CACHE_DIR", os.path.join(paths.cache_dir(), "secret-rules"))
    return Scanner(Rules(cache_dir=folder), base64=False)


def _by_rule_set(text: str) -> Iterator[Span]:
    if all(_is_words(run[0]) for run in _LONG_RUN.finditer(text)):
        return  # Loading the rules takes 0.4 s, and nothing here could be a key.
    # One byte for each character, so that its offsets are the text's. NULs would have it guess at UTF-16.
    findings = scanner().scan(text.encode("ascii", "replace").replace(b"\0", b" "))
    for finding in findings:
        if finding.visible or "secret" in finding.rule_id:
            yield finding.location["start_offset"], finding.location["end_offset"]


def _by_shape(text: str) -> Iterator[Span]:
    """A pattern's group is the secret; if that is empty, the whole match is."""
    for pattern in (*_CERTAIN, *_IF_RANDOM):
        for found in pattern.finditer(text):
            group = 1 if found[1] else 0
            value = found[group].lstrip()
            if not _is_placeholder(value) and (pattern in _CERTAIN or _is_random(value)):
                yield found.end(group) - len(value), found.end(group)


def _by_name(text: str) -> Iterator[Span]:
    """A value that is given to something called a password, a token or a key."""
    lower = text.lower() if text.isascii() else text.translate(_LOWER)
    for found in _NAMED.finditer(lower):
        is_quoted = bool(found[2])
        start, end = found.span(3 if is_quoted else 4)
        value = text[start:end] if is_quoted else text[start:end].rstrip(".)}]")
        is_code = not is_quoted and _is_code(value)
        before = lower[max(found.start() - 12, 0) : found.start()]
        name, joint = text[found.start() : found.end(1)], text[found.end(1) : start]
        if not (is_code or _is_placeholder(value)) and _is_secret(before, name, joint, value):
            yield start, start + len(value)


def _is_secret(before: str, name: str, joint: str, value: str) -> bool:
    """`name` is the last word of the setting's name, and `joint` what lies between that and the value."""
    word, sign = name.lower(), joint.strip("\"'`*")
    if word.startswith("key"):
        return _is_random(value) and bool(_is_credential(before) or (name.isupper() and before.endswith("_")))
    if word == "token":
        return _is_random(value)
    if word in ("pass", "pwd") and not before.endswith("_"):
        return False
    if sign == " " and not before.endswith("-"):
        return False
    is_quoted = word != "secret" and sign not in (" ", " is ") and joint[-1] in "\"'"
    return is_quoted or (name.isupper() and sign == "=") or bool(_has_digit_among_letters(value))


def _is_random(value: str) -> bool:
    return len(value) >= 12 and bool(_has_digit_among_letters(value)) and not _is_words(value)
