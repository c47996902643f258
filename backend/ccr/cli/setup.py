"""`setup`."""

import sys
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

import click

from ccr.cli.app import App
from ccr.cli.command import command
from ccr.cli.keeping import offer_to_keep
from ccr.errors import MisuseError
from ccr.render.messages import t
from ccr.terminal import output

if TYPE_CHECKING:
    from ccr.setup.report import Finding


@command("setup.help")
@click.option("--cmd", "name", metavar="NAME", help="setup.help_cmd")
@click.option("--tip/--no-tip", default=None, help="setup.help_tip")
@click.option("--no-rc", is_flag=True, help="setup.help_no_rc")
@click.option("--no-tools", is_flag=True, help="setup.help_no_tools")
@click.option("--agents", is_flag=True, help="recall.help_agents")
@click.option("--uninstall", is_flag=True, help="setup.help_uninstall")
@click.option("--links", is_flag=True, hidden=True)  # For install.sh: also the links in CCR_INSTALL_DIR.
@click.pass_obj
def setup_command(
    app: App,
    /,
    name: str | None,
    tip: bool | None,
    no_rc: bool,
    no_tools: bool,
    agents: bool,
    uninstall: bool,
    links: bool,
) -> int:
    from ccr.setup import executables, steps

    if agents and not uninstall:
        from ccr.setup.agents import connect

        if name is not None or tip is not None:
            raise MisuseError("recall.agents_alone")
        return min(tell(connect(app.with_every_agent().catalog)), 1)
    if uninstall:
        from ccr.setup.agents import disconnect

        if name is not None or tip is not None or no_rc or no_tools:
            raise MisuseError("setup.uninstall_alone")
        removals = chain(disconnect(), () if agents else steps.uninstall(links))
        failures = tell(removals, if_nothing=t("setup.nothing_to_remove"))
        tell(() if agents else steps.leftovers(with_program=not links))
        return min(failures, 1)
    if name is not None:
        steps.check_name(name)
    choices = steps.choose(name, tip)
    failures = tell(executables.link_all()) if links else 0
    failures += 0 if no_rc else tell(steps.add_blocks(choices))
    failures += 0 if no_tools else tell(steps.provide_tools())
    offer_to_keep(app)
    if not failures and not no_rc:
        output.say("\n" + t("setup.next", name=choices.name))
    return min(failures, 1)


def tell(findings: Iterable[Finding], if_nothing: str = "") -> int:
    """Show each step as it happens, and count those that failed."""
    from ccr.render.style import Palette
    from ccr.setup.report import Level

    levels = []
    for finding in findings:
        output.say("\n".join(finding.lines(Palette.for_stream(sys.stderr))))
        levels.append(finding.level)
    if if_nothing and not levels:
        output.say(if_nothing)
    return levels.count(Level.BROKEN)
