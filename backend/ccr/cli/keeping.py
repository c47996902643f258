"""`keep`."""

import os

import click

from ccr import config
from ccr.cli.app import App
from ccr.cli.changing import is_agreed, yes_option
from ccr.cli.command import command
from ccr.errors import CcrError, MisuseError
from ccr.model import Session
from ccr.render.messages import t
from ccr.sources.store import FOREVER, Expiring, Retention
from ccr.terminal import output, questions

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
    failures = []
    for store in keep.expiring(catalog.stores):
        try:
            _keep(store, days, [session for session in catalog.sessions if session.store == store.id], yes)
        except CcrError as error:  # one agent's broken settings must not leave another's sessions to be deleted
            failures.append(error)
    for one in keep.overrides(catalog.stores, catalog.sessions):
        output.say(t(f"keep.{keep.kind_of(one)}", path=folder(one.path), key=one.key, days=one.days, count=one.count))
    if failures:
        raise failures[0]


def _keep(store: Expiring, days: int, sessions: list[Session], yes: bool) -> None:
    from ccr.manage import keep
    from ccr.render.units import folder

    setting, agent = store.own_retention(), store.agent.label
    if setting.days >= FOREVER:
        output.say(t("keep.already_forever", agent=agent, path=folder(setting.path)))
        return
    if days < setting.days:
        due = sum(keep.days_left(Retention(days, is_set=True), session) == 0 for session in sessions)
        output.say(t("keep.shorter", agent=agent, before=setting.days, days=days, count=due))
        if not is_agreed(t("keep.ask_shorten"), yes):
            return
    keep.set_days(store, setting, days)
    output.say(t("keep.done", agent=agent, days=days, key=setting.key, path=folder(setting.path)))


def offer_to_keep(app: App) -> None:
    """Once, since most people learn of the deletion too late. The config file has the answer."""
    from ccr.manage import keep

    if not questions.can_ask() or config.load().archive is not None:
        return
    catalog = app.with_every_agent().catalog
    stores = [store for store in keep.expiring(catalog.stores) if os.path.isdir(store.root) and not store.policy()]
    if not (stores := [store for store in stores if keep.is_short(store.retention())]):
        return
    from ccr.cli import archiving

    for agent, days in {store.agent.label: store.retention().days for store in stores}.items():
        output.say(t("keep.setup_deletes", agent=agent, days=days))
    if (answer := questions.ask(f"{t('keep.setup_ask')} [Y/n]")) is None:
        return
    archiving.choose(is_on := not answer or questions.is_yes(answer))
    if is_on:
        archiving.report(catalog)
        for store in stores:
            _keep(store, keep.DEFAULT_DAYS, [], yes=False)
