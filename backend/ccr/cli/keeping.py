"""`keep`."""

import click

from ccr.cli.app import App
from ccr.cli.changing import is_agreed, yes_option
from ccr.cli.command import command
from ccr.errors import MisuseError
from ccr.render.messages import t
from ccr.sources.store import Retention
from ccr.terminal import output

# Much further back than this, Claude Code could not work out the cut-off date.
_MOST_DAYS = 10_000_000


@command("keep.help")
@click.argument("days", metavar="[DAYS]", type=int, required=False)
@yes_option
@click.pass_obj
def keep_command(app: App, /, days: int | None, yes: bool) -> None:
    from ccr.manage import keep
    from ccr.render.units import folder

    days = keep.DEFAULT_DAYS if days is None else days
    if not 0 < days <= _MOST_DAYS:
        raise MisuseError("keep.zero" if days == 0 else "keep.out_of_range", most=_MOST_DAYS)
    catalog = app.with_every_agent().catalog.ready()
    for store in keep.expiring(catalog.stores):
        setting = store.own_retention()
        if days < setting.days:
            shorter = Retention(days, is_set=True)
            due = sum(keep.days_left(shorter, s) == 0 for s in catalog.sessions if s.store == store.id)
            output.say(t("keep.shorter", agent=store.agent.label, before=setting.days, days=days, count=due))
            if not is_agreed(t("keep.ask_shorten"), yes):
                return
        keep.set_days(store, setting, days)
        output.say(t("keep.done", agent=store.agent.label, days=days, path=folder(setting.path)))
    for override in keep.overrides(catalog.stores, catalog.sessions):
        output.say(t("keep.override", path=folder(override.path), days=override.days))
