"""What a value looks like: random, made of words, or a stand-in."""

import re
from collections.abc import Iterator

from ccr.masking import SHORTEST

is_placeholder = re.compile(
    r"\$(?:[{(]|[A-Z_]+$|[a-z_]+$)|[<{\[…),+ ]|\([a-z]|"
    r"%[s(]|\*\*|\.\.|--|[~.]?/[a-z._]+(?:/|$)|(?i:xxx|your|example|redacted|changeme)"
    r"|(?i:none|null|true|false|string|optional|required)$"
).match
_SHORT = "At|By|Id|If|In|Is|No|Of|On|Or|To"
is_words = re.compile(
    rf"(?:(?:[A-Z]?[a-z]{{2,}}+|{_SHORT}|[A-Z]{{2,}}(?=(?:{_SHORT})?[A-Z][a-z]{{2}})|[A-Z]{{2,}}+s?(?![a-z]))"
    r"\d{0,3}+[_/-]?)++"
).fullmatch
_MIXING, _NO_LETTERS = re.compile(r"[A-Za-z]\d|\d[A-Za-z]"), re.compile(r"[^A-Za-z]")
is_stock = re.compile(
    r"(?i:(?:[a-z]{1,20}[_ -]){0,3}(?:password|passwd|secret|token)(?:[_ -][a-z]{1,20}){0,3})"
    r"|[a-z]{1,20}(?:Password|Secret|Token)"
    r"|(?i:postgres(?:ql)?|mariadb|mongodb|rabbitmq|grafana|elastic"
    r"|docker|ubuntu|default|development|production|localhost|testing|invalid|(?:in)?correct|missing|hidden|masked"
    r"|hashed|encrypted|updated|changed|current|unknown|undefined|boolean|number|integer|varchar|object"
    r"|passed|failed|expired|disabled|enabled|visible|bcrypt)|[~^]\d+\.\d+\.\d+|\W+"
).fullmatch
"""A product's default password, a stand-in in a test, a name in code, a type, a state or a version."""
_is_plain = re.compile(r"[A-Za-z_]+").fullmatch
_AS_A_NAME, _NEAR = r"(?://{0}:|@{0}|\d/{0}|(?:user|name|db|database|host)\W{{1,4}}{0})\b|\b{0}(?:_|://)", 150
"""A word that also names the user, host or database."""


def distinctive(text: str, secrets: list[tuple[int, int]]) -> Iterator[str]:
    """Those that give a secret away wherever they stand, as `postgres` and `reset_password` do not."""
    for start, end in secrets:
        if len(secret := text[start:end]) >= SHORTEST and not is_stock(secret):
            nearby = text[max(start - _NEAR, 0) : end + _NEAR].lower()
            if not (_is_plain(secret) and re.search(_AS_A_NAME.format(secret.lower()), nearby)):
                yield secret


def is_mixed(value: str) -> bool:
    return bool(_MIXING.search(value))


def is_random(value: str) -> bool:
    return len(value) >= 12 and is_mixed(value) and is_jumbled(value)


def is_jumbled(value: str) -> bool:
    return len(_MIXING.findall(value)) >= 3 or not is_words(_NO_LETTERS.sub("", value))
