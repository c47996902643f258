"""A conversation as one HTML page that needs no other file and runs no script."""

from base64 import b64encode
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ccr.model import Session
from ccr.render import diff, steps, text, units
from ccr.render.html import diff_to_html, markdown_to_html
from ccr.render.messages import language, t
from ccr.render.steps import Detail
from ccr.turns import Excerpt

_CONTENTS_FROM, _CONTENTS_UP_TO = 3, 1000


def as_html(session: Session, excerpt: Excerpt, detail: Detail) -> str:
    templates = files("ccr.render") / "templates"
    css = (templates / "page.css").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        clean=text.clean,
        commit_line=steps.commit_line,
        diff=lambda step: Markup(diff_to_html(diff.lines(step, session.cwd))),
        images=steps.images,
        glimpse=steps.glimpse,
        local_time=units.local_time,
        markdown=lambda reply: Markup(markdown_to_html(reply, colour_code=True)),
        tool_input=steps.tool_input,
        tool_target=partial(steps.tool_target, session=session),
    )
    page = environment.from_string((templates / "page.html").read_text("utf-8")).render(
        session=session,
        excerpt=excerpt,
        detail=detail,
        facts=[*steps.facts(session), *(steps.glimpse(model, 60) for model in session.models)],
        remarks=steps.remarks(session, excerpt),
        has_contents=_CONTENTS_FROM <= len(excerpt.turns) <= _CONTENTS_UP_TO,
        css=Markup(css),
        css_hash=Markup(b64encode(sha256(css.encode()).digest()).decode()),
        language="zh-Hant" if language() == "zh" else "en",
        t=cache(t),
    )
    return page + "\n"
