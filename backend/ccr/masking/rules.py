"""Where the secrets in a text are."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from ccr import paths
from ccr.masking import cleared

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

Span = tuple[int, int]

# The rule set knows each provider's exact format, and is made to raise no false alarm. These go by the surroundings.
_CERTAIN = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s:/@\"'<>]{0,100}:((?!\d+/)[^\s/\"'<>]{1,200}(?:/[^\s/@\"'<>]{1,99})?)@[\w\[$]",
        r"PRIVATE KEY(?: BLOCK)?-----((?:(?:\s|\\[nr])+(?:\d+[\t→:|])?[\w+/=]{16,})+(?:\s+[\w+/]+=+)?)",
        r"A(?<![A-Z0-9]A)[KS]IA()[A-Z0-9]{16}(?![A-Za-z0-9])",
        r"curl (?:[^\n|;&]|\\\n){0,300}?(?:-u|--user) [\"']?[\w.@-]{1,100}:([^\s\"']+)",
        r"(?:sshpass -p|IDENTIFIED BY|redis-cli [^\n|;&]{0,80}?-a) [\"']?([^\s\"']+)",
        r"m(?:ysql|ariadb)(?:-?dump|-?admin)? [^\n|;&]{0,200}?(?<= )-p(?!\d+:\d)[\"']?([^\s\"']+)",
        r"PASS(?:WORD|WD|(?<=_PASS)(?<!PROXY_PASS))\"?,?\s{1,40}\"?value\"?: [\"']?([^\s\"']*[^\s\"',}])",  # Kubernetes
        r"machine \S{1,200}\s{1,9}login \S{1,200}\s{1,9}password (\S+)",  # .netrc
        r":5432:(?!\d)[\w*-]{1,64}:[\w*@.-]{1,64}:([^\s\"']+)",  # .pgpass
        r"(?m)requirepass [\"']?(?![\w./-]*(?:\.conf|/)\S*$)([^\s\"']+)[\"']?$",
        r"temporary password (?:is generated )?for [\w@.'-]{1,64}: (\S{6,})",
    )
]
_IF_RANDOM = [
    re.compile(pattern)
    for pattern in (
        r"(?<![A-Za-z0-9_-])(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-)()[\w-]{16,}",
        r"(?:earer|ion: [Bb]asic|ion: [Tt]oken) ([\w.~+/=-]{16,})",
        r"://([\w-]{20,})@",
    )
]
# In lower case, since a pattern that ignores case is several times slower.
# The rest is a lookahead, since what is no secret may hold the next name.
_NAMED = re.compile(
    r"""(?P<name>pass(?:word|wd|phrase)?|pwd?|secret|token|key(?:_base)?)(?=
    (?P<suffix>_[a-z0-9]{1,12})?
    (?P<joint> [\\"'`*\]]{0,3} (?P<sign> (?::\ ?\w+)?[ \t]{0,8}(?::=|=>?) | [ \t]{0,8}: | ,(?=\ ?["']) | > | \ is\ | \ )
        \*{0,2} [ \t]{0,8} )
    (?: \\?(?P<quote>["'`]) (?P<quoted>[^\n"'`\\]{4,999}) \\?(?P=quote) | (?P<bare>[^\s"'`\\<]{4,999}) ))""",
    re.VERBOSE,
)
# Something of each pattern above that tells a secret by what goes before it.
_TELLING = re.compile(rb"pass|pw|secret|token|key|://|curl |mysql|mariadb|identified|redis-cli|:5432:|earer |ion: [bt]")
_NOT_THE_SECRET = ("_id", "_ids", "_file", "_path", "_name", "_url", "_hash", "_type", "_arn", "_prefix", "_ttl")
_is_plain_key = re.compile(r"(?:cache|primary|foreign|sort|partition|idempotency|public|object|publishable)_$").search
_is_credential = re.compile(
    r"(?:api|access|secret|private|auth|app|client|account|master|signing|encryption|license)[_ -]?$"
).search
_is_placeholder = re.compile(
    r"\$(?:[{(]|[A-Z_]+$|[a-z_]+$)|[<{\[…),+ ]|\([a-z]|"
    r"%[s(]|\*\*|\.\.|--|[~.]?/[a-z._]+(?:/|$)|(?i:xxx|your|example|redacted|changeme)"
    r"|(?i:none|null|true|false|string|optional|required)$"
).match
_is_code = re.compile(r"(?:[a-z_][\w:]{0,40}|[A-Za-z_]{1,40})(?:[(\[{]|\??\.[A-Za-z_]{1,40}\b)").match
_is_lookup = re.compile(r"(?i)[(\[]\)?,?$|\)[,;]?$|env|settings|conf|self\.|secret|pass\w*,?$|args").search
_SHORT = "At|By|Id|If|In|Is|No|Of|On|Or|To"
_is_words = re.compile(
    rf"(?:(?:[A-Z]?[a-z]{{2,}}+|{_SHORT}|[A-Z]{{2,}}(?=(?:{_SHORT})?[A-Z][a-z]{{2}})|[A-Z]{{2,}}+s?(?![a-z]))"
    r"\d{0,3}+[_/-]?)++"
).fullmatch
_LONG_RUN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+=-]{15,}")
_MIXING, _NO_LETTERS = re.compile(r"[A-Za-z]\d|\d[A-Za-z]"), re.compile(r"[^A-Za-z]")
_is_hash = re.compile(r"[0-9a-f-]+").fullmatch
_is_dated = re.compile(r"20\d\d-[01]\d-[0-3]\d-").match


def may_hold_a_key(text: str) -> bool:
    """If not, the rule set can find nothing, and need not be loaded, which takes 0.4 s."""
    for run in _LONG_RUN.finditer(text):
        before = text[max(run.start() - 3, 0) : run.start()]
        is_assigned = ("=" in before or ":" in before) and not _is_dated(run[0])
        if is_jumbled(run[0]) and (is_assigned or not _is_hash(run[0])):
            return True
    return False


def may_lead_to_a_secret(before: bytes) -> bool:
    """If not, what follows can be one only by its own shape. It spares a call of `secrets_in`."""
    return _TELLING.search(before.lower()) is not None


def secrets_in(text: str, with_keys: bool) -> list[Span]:
    return [*(_by_rule_set(text) if with_keys and may_hold_a_key(text) else ()), *_by_shape(text), *_by_name(text)]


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
            if not _is_placeholder(value) and (pattern in _CERTAIN or _is_random(value)):
                yield found.end(group) - len(value), found.end(group)


def _by_name(text: str) -> Iterator[Span]:
    """A value that is given to something called a password, a token or a key."""
    lower = text.encode(errors="replace").lower().decode()  # Of ASCII alone, so that positions stay.
    for found in _NAMED.finditer(lower):
        start, end = found.span("quoted" if found["quote"] else "bare")
        value, is_constant = text[start:end], text[found.start() : found.end()].isupper()
        is_in_env = is_constant and found["joint"] == "="
        may_be_code = not found["quote"] and (not is_in_env or _is_lookup(value))
        if not found["quote"]:
            # Only a shell's or a .env file's value runs on over punctuation.
            value = (value if is_in_env else re.split("[,;&]", value)[0]).rstrip(".,;)}]")
        if value and not _is_placeholder(value) and not (may_be_code and _is_code(value)):
            before = lower[max(found.start() - 14, 0) : found.start()]
            if _is_secret(found, before, is_constant, value):
                yield start, start + len(value)


def _is_secret(found: re.Match[str], before: str, is_constant: bool, value: str) -> bool:
    """`before` is what precedes the last word of the name. A constant's name is in upper case."""
    name, sign, is_last_word = found["name"], found["sign"].strip(), before.endswith("_")
    is_mixed = bool(_MIXING.search(value))
    if found["suffix"] and not (is_constant and is_mixed and found["suffix"] not in _NOT_THE_SECRET):
        return False
    if " " in value and not (is_constant or name == "passphrase" or re.fullmatch(r"(?:\S+ ){1,2}\S*\d\S*", value)):
        return False
    if name.startswith("key"):
        is_named = _is_credential(before) or (is_constant and is_last_word and not _is_plain_key(before))
        return bool(is_named) and _is_random(value)
    if name == "token":
        return _is_random(value)
    is_field = sign == ":" and is_mixed and not is_constant and before.endswith(('"', "  ", "{ ", ", "))
    is_field = is_field and "_" not in value and value[0] not in "/~"
    if name in ("pass", "pwd", "pw") and not (is_last_word or is_field or before.endswith(";")):
        return False
    if sign in ("", "is", ",", ">"):
        if sign == "," and found["quote"] == "'" and (found["joint"][0] != "'" or _is_words(value)):
            return False
        is_in_place = sign or is_constant or before.endswith("-")
        return bool(is_in_place and is_mixed) and not (_is_words(value) and (name == "secret" or "-" in value))
    if name == "secret" and not (is_last_word or is_constant):
        return _is_random(value)
    # Bare, it may be a variable's name; but hardly in a .env or a compose file.
    is_literal = is_constant and (found["joint"] == "=" or (sign == ":" and is_last_word and value.islower()))
    is_literal |= found["joint"] == "=" and before.endswith((";", "?", "&", "--"))
    is_property = before.count(".") > 1 and name not in value.lower()  # not `this.state.password=newPassword`
    is_literal |= found["joint"] == "=" and is_property
    is_literal |= bool(re.search(r"^\d{6}|\w[!#@%]\w", value))
    return (bool(found["quote"]) or is_literal or is_mixed) and (is_constant or value.lower() != name)


def _is_random(value: str) -> bool:
    return len(value) >= 12 and bool(_MIXING.search(value)) and is_jumbled(value)


def is_jumbled(value: str) -> bool:
    return len(_MIXING.findall(value)) >= 3 or not _is_words(_NO_LETTERS.sub("", value))
