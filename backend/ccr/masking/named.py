"""Values that are secrets because of what they are called."""

import re
from collections.abc import Iterator

from ccr.masking.values import is_mixed, is_placeholder, is_random, is_stock, is_words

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
_PASSWORDS = ("password", "passwd", "passphrase")
_NOT_THE_SECRET = ("_id", "_ids", "_file", "_path", "_name", "_url", "_hash", "_type", "_arn", "_prefix", "_ttl")
_is_plain_key = re.compile(r"(?:cache|primary|foreign|sort|partition|idempotency|public|object|publishable)_$").search
_is_credential = re.compile(
    r"(?:api|access|secret|private|auth|app|client|account|master|signing|encryption|license)[_ -]?$"
).search
_ends_line_or_string = re.compile(r'[\r\n]|"[,}\]]|$').match
_opens_a_choice = re.compile(r"""\?\s*["'`][\w -]*$""").search
_is_form_name = re.compile(
    r"(?<![a-z])(?:confirm|forgot|reset|change|show|hide|enter|invalid|wrong|render)[_ -]?$"
).search
_is_form_value = re.compile(r"(?i)(?:required|nullable|sometimes)(?:\||$)|[#/.][a-z/_-]*password|\w+\dPassword$").match
_is_code = re.compile(r"(?:[a-z_][\w:]{0,40}|[A-Za-z_]{1,40})(?:[(\[{]|\??\.[A-Za-z_]{1,40}\b)").match
_is_lookup = re.compile(r"(?i)[(\[]\)?,?$|\)[,;]?$|env|settings|conf|self\.|secret|pass\w*,?$|args").search


def secrets_in(text: str) -> Iterator[tuple[int, int]]:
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
        if value and not is_placeholder(value) and not (may_be_code and _is_code(value)):
            before = lower[max(found.start() - 14, 0) : found.start()]
            if not _is_part_of_a_form(found, value) and _is_secret(found, before, is_constant, value):
                yield start, start + len(value)


def _is_part_of_a_form(found: re.Match[str], value: str) -> bool:
    """A login form's label, route, rule or selector, or the choice in `show ? 'password' : 'text'`."""
    before = found.string[max(found.start() - 30, 0) : found.start()]
    is_choice = found["joint"][1:3] == " :" and _opens_a_choice(before)
    return bool(is_choice or _is_form_value(value) or (_is_form_name(before) and not re.search(r"\d", value)))


def _is_secret(found: re.Match[str], before: str, is_constant: bool, value: str) -> bool:
    """`before` is what precedes the last word of the name. A constant's name is in upper case."""
    name, sign, is_last_word = found["name"], found["sign"].strip(), before.endswith("_")
    has_mix = is_mixed(value)
    if found["suffix"] and not (is_constant and has_mix and found["suffix"] not in _NOT_THE_SECRET):
        return False
    if " " in value and not (is_constant or name == "passphrase" or re.fullmatch(r"(?:\S+ ){1,2}\S*\d\S*", value)):
        return False
    if name.startswith("key"):
        is_named = _is_credential(before) or (is_constant and is_last_word and not _is_plain_key(before))
        return bool(is_named) and is_random(value)
    if name == "token":
        return is_random(value)
    is_field = sign == ":" and has_mix and not is_constant and before.endswith(('"', "  ", "{ ", ", "))
    is_field = is_field and "_" not in value and value[0] not in "/~"
    if name in ("pass", "pwd", "pw") and not (is_last_word or is_field or before.endswith((";", " --"))):
        return False
    if sign == "is" and found["quote"] and name in _PASSWORDS:
        return True
    if sign in ("", "is", ",", ">"):
        if sign == "," and found["quote"] == "'" and (found["joint"][0] != "'" or is_words(value)):
            return False
        is_in_place = sign or is_constant or before.endswith("-")
        return bool(is_in_place and has_mix) and not (is_words(value) and (name == "secret" or "-" in value))
    if name == "secret" and not (is_last_word or is_constant):
        return is_random(value)
    # Bare, it may be a variable's name; but hardly in a .env or a compose file.
    is_literal = is_constant and (found["joint"] == "=" or (sign == ":" and is_last_word and value.islower()))
    is_literal |= found["joint"] == "=" and before.endswith((";", "?", "&", "--"))
    is_property = before.count(".") > 1 and name not in value.lower()  # not `this.state.password=newPassword`
    is_literal |= found["joint"] == "=" and is_property
    is_literal |= sign == ":" and name in _PASSWORDS and _is_setting(found, value)
    is_literal |= bool(re.search(r"^\d{6}|\w[!#@%]\w", value))
    return (bool(found["quote"]) or is_literal or has_mix) and (is_constant or value.lower() != name)


def _is_setting(found: re.Match[str], value: str) -> bool:
    """A plain word that ends its line, as in YAML. In code, a comma would follow, and a type has a capital."""
    ends_line = found["bare"] == value and _ends_line_or_string(found.string, found.end("bare"))
    return bool(ends_line and re.fullmatch("[a-z]{6,}", value)) and not is_stock(value)
