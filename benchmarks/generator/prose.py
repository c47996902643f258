"""Random text that looks, to a parser and to a search, like prompts, replies, code and command output."""

import math
from functools import cache
from random import Random

from benchmarks.generator.vocabulary import ADJECTIVES, CHINESE, EXTENSIONS, NOUNS, VERBS, words

_BYTES_PER_WORD = 6.8
_POOL_LINES = 40_000
_CODE = (
    "def {v}_{n}({m}, {w}):",
    "    {n} = self.{v}_{m}({w})",
    '        raise ValueError("{a} {n}: %s" % {w})',
    "    if {n}.{m} is None or not {w}:",
    "\treturn {v}({n}, &{m}) // {w} {x}",
    'const {n} = await {v}("{w}", {{ {m}: true }});',
    "    # {w} {x} {a} {n} {v} {m}",
    "}}",
    "",
    'import {{ {n} }} from "./{m}/{w}";',
    "ok   {n}/{m}  0.42s  {a} {w} {x}",
)
_COMMANDS = (
    "git diff --stat -- {path}",
    "git status --short && git log --oneline -5",
    'git commit -m "{sentence}"',
    "pytest -q {path} -k {word}",
    "go test ./internal/{noun}/... -run {word} -count=1 2>&1 | tail -40",
    "npm run test -- {path}",
    "rg -n '{word}' src/{noun} | head -30",
    "make lint",
)


def around(random: Random, mean: float, spread: float = 1.0) -> int:
    """A log-normal size with that mean."""
    return 1 + int(random.lognormvariate(math.log(mean) - spread**2 / 2, spread))


def sentences(random: Random, size: int, in_chinese: bool = False) -> str:
    """About `size` bytes of one paragraph."""
    chosen = words(random, 3 + int(size / _BYTES_PER_WORD))
    if in_chinese:
        return "".join(f" {word} " if len(word) > 11 else random.choice(CHINESE) for word in chosen).strip() + "。"
    parts = (" ".join(chosen[start : start + 14]) for start in range(0, len(chosen), 14))
    return " ".join(f"{part[0].upper()}{part[1:]}." for part in parts)


def markdown(random: Random, size: int, in_chinese: bool = False) -> str:
    blocks = [sentences(random, min(size, 160), in_chinese)]
    while sum(map(len, blocks)) < size - 100:
        kind = random.random()
        if kind < 0.4:
            points = (f"- **{random.choice(NOUNS)}** — {sentences(random, 50, in_chinese)}" for _ in range(3))
            blocks.append(f"## {title(random)}\n\n" + "\n".join(points))
        elif kind < 0.55:
            blocks.append(f"```\n{code(random, 200)}\n```")
        else:
            blocks.append(sentences(random, 220, in_chinese))
    return "\n\n".join(blocks)


def title(random: Random, in_chinese: bool = False) -> str:
    if in_chinese:
        return "".join(random.choices(CHINESE[15:], k=6))
    noun, other, place = random.sample(NOUNS, 3)
    return f"{random.choice(VERBS).title()} {random.choice(ADJECTIVES)} {noun} {other} in the {place}"


def path(random: Random) -> str:
    folder, noun, other = (NOUNS[int(len(NOUNS) * random.random() ** 3)] for _ in range(3))
    return f"src/{folder}/{noun}_{other}.{EXTENSIONS[len(folder) % len(EXTENSIONS)]}"


def command(random: Random) -> str:
    noun, word = random.choice(NOUNS), words(random, 1)[0].strip("`")
    return random.choice(_COMMANDS).format(path=path(random), noun=noun, word=word, sentence=sentences(random, 90))


@cache
def _pool() -> str:
    """Tool output is 98% of a store, so it is cut from one stretch of code rather than drawn a word at a time."""
    random = Random(0)
    choice, drawn = random.choice, iter(words(random, 2 * _POOL_LINES))
    lines = (
        choice(_CODE).format(v=choice(VERBS), n=choice(NOUNS), m=choice(NOUNS), a=choice(ADJECTIVES), w=word, x=other)
        + (" ✓" if random.random() < 0.0016 else "")
        for word, other in zip(drawn, drawn, strict=True)
    )
    return "\n".join(lines)


def code(random: Random, size: int) -> str:
    pool = _pool()
    start = pool.find("\n", random.randrange(max(len(pool) - size, 1))) + 1
    return pool[start : start + size]
