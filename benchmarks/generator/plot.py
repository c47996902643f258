"""Random scripts whose sizes and mix of records follow those of real Claude Code transcripts."""

from collections.abc import Iterator
from random import Random

from msgspec import Struct

from benchmarks.generator import prose
from benchmarks.generator.prose import around
from ccr.demo.context import Context
from ccr.sources.script import Call, Exchange, Response, Script

_BYTES_PER_CALL = 17_300
_SECONDS_PER_CALL = 9
_CALLS_PER_SUBAGENT = 6


class Outline(Struct):
    """What is decided about a session before any of its text is."""

    seed: str
    agent: str
    cwd: str
    branch: str
    size: int
    prompts: int
    ended_at: float
    has_fork: bool = False
    is_plain: bool = False
    """Titled, in English and not hidden, so that it can be recognised on a screen."""
    said: str = ""
    """A word for the last prompt."""
    printed: str = ""
    """A word for a command's output."""


def script_for(outline: Outline) -> Script:
    plot = _Plot(outline)
    random, is_plain = plot.random, outline.is_plain
    script = Script(outline.seed, outline.cwd, plot.now, plot.exchanges(), outline.branch)
    script.model = random.choices(range(4), (9, 5, 3, 2))[0]
    if is_plain or random.random() < 0.55:
        script.title = prose.title(random, plot.in_chinese)
    if random.random() < 0.05 and not is_plain:
        script.name = prose.title(random)
    if random.random() < 1 / 18 and outline.size > 200_000:
        script.preamble = prose.code(random, 70_000)
    if random.random() < 0.1:
        script.pull_request = random.randint(1, 900)
    script.is_headless = random.random() < 0.03 and not is_plain
    if outline.has_fork:
        seed, ended_at = f"{outline.seed} fork", outline.ended_at + 900
        script.fork = script_for(Outline(seed, outline.agent, outline.cwd, outline.branch, 90_000, 2, ended_at))
    return script


class _Plot:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.random = Random(f"{outline.seed} plot")
        self.in_chinese = self.random.random() < 0.04 and not outline.is_plain
        self.calls = max(outline.size // _BYTES_PER_CALL, bool(outline.printed))
        self.pause = min(around(self.random, 240), 300)
        self.now = outline.ended_at - (self.calls + outline.prompts) * _SECONDS_PER_CALL - outline.prompts * self.pause
        self.context = Context(self.random)
        self.files = [prose.path(self.random) for _ in range(3 + min(self.calls // 5, 400))]

    def exchanges(self) -> Iterator[Exchange]:
        random, outline = self.random, self.outline
        cuts = [0, *sorted(random.randint(0, self.calls) for _ in range(outline.prompts - 1)), self.calls]
        since_compaction = 0
        for n in range(outline.prompts):
            calls, is_last = cuts[n + 1] - cuts[n], n == outline.prompts - 1
            self.now += self.pause
            summary = ""
            if since_compaction > 95:
                summary, since_compaction = prose.markdown(random, 5000), 0
                self.context = Context(random)
            exchange = self.exchange(self.prompt(is_first=n == 0), calls)
            exchange.summary = summary
            exchange.is_rewound = n > 0 and not is_last and not summary and random.random() < 0.04
            since_compaction += calls
            if is_last:
                self.plant(exchange)
            yield exchange

    def plant(self, exchange: Exchange) -> None:
        if self.outline.said:
            exchange.prompt += f" Mind the {self.outline.said} too."
        if self.outline.printed:
            call = Call("run", "make check", f"warning: {self.outline.printed} is deprecated")
            exchange.responses.insert(0, self.context.response(call=call))

    def prompt(self, is_first: bool) -> str:
        random = self.random
        if is_first and random.random() < 1 / 6:
            plan = prose.markdown(random, around(random, 4500, 0.6), self.in_chinese)
            return f"Implement the following plan:\n\n# Plan: {prose.title(random)}\n\n{plan}"
        return prose.sentences(random, around(random, 420 if is_first else 210, 1.1), self.in_chinese)

    def exchange(self, prompt: str, calls: int) -> Exchange:
        started_at, ended_at = self.now, self.now + (calls + 1) * _SECONDS_PER_CALL
        responses = []
        while calls > 0:
            delegates = calls > _CALLS_PER_SUBAGENT and self.random.random() < 0.012
            responses.append(self.step(self.delegation() if delegates else self.call()))
            calls -= _CALLS_PER_SUBAGENT if delegates else 1
        reply = prose.markdown(self.random, around(self.random, 1000, 0.8), self.in_chinese)
        self.now = ended_at
        return Exchange(prompt, [*responses, self.context.response(reply)], started_at, ended_at)

    def step(self, call: Call) -> Response:
        random = self.random
        text = prose.sentences(random, around(random, 110, 0.7), self.in_chinese) if random.random() < 0.4 else ""
        thinking = prose.code(random, around(random, 1700)) if random.random() < 0.4 else ""
        return self.context.response(text, thinking, call)

    def call(self) -> Call:
        random = self.random

        def code(mean: int, spread: float = 1.0) -> str:
            return prose.code(random, around(random, mean, spread))

        progress = tuple(code(1150, 1.3) for _ in range(random.randint(0, 4)))
        kind = random.random()
        if kind < 0.3:
            return Call("read", random.choice(self.files), code(4800), progress=progress)
        if kind < 0.55:
            return Call("edit", random.choice(self.files), code(20_500, 0.9), code(600), code(1000), progress)
        output = f"{code(1300, 1.3)}\nfinished {random.getrandbits(40):010x}"
        return Call("run", prose.command(random), output, progress=progress)

    def delegation(self) -> Call:
        job = self.exchange(prose.sentences(self.random, 400), _CALLS_PER_SUBAGENT - 1)
        return Call("delegate", prose.title(self.random), job.responses[-1].text, subagent=job)
