"""`doctor`."""

import sys

import click

from ccr.cli.app import App
from ccr.cli.command import command
from ccr.render.messages import t
from ccr.terminal import output


@command("doctor.help")
@click.option("--all", "show_all", is_flag=True, help="doctor.help_all")
@click.pass_obj
def doctor_command(app: App, /, show_all: bool) -> int:
    from ccr.render import style
    from ccr.setup import checkup, data_checkup
    from ccr.setup.report import Level

    paint = style.Palette.for_stream(sys.stdout)
    levels, config_findings = [], checkup.config_file()
    # One set-up serves both commands, so every agent is checked under either name.
    catalog = app.with_every_agent().catalog.ready(expired=True)
    sections = {
        "config": config_findings,
        "programs": checkup.programs(),
        "shells": checkup.shell_integration(),
        "agents": data_checkup.agents(catalog),
        "data": data_checkup.transcripts(catalog, show_all),
        "folders": data_checkup.folders(catalog),
    }
    for name, section in sections.items():
        if findings := list(section):
            lines = (f"  {line}" for finding in findings for line in finding.lines(paint))
            output.print_lines([paint(t(f"doctor.section_{name}"), style.BOLD), *lines, ""])
            levels += [finding.level for finding in findings]
    broken, warnings = levels.count(Level.BROKEN), levels.count(Level.WARNING)
    verdict = "broken" if broken else "warnings" if warnings else "healthy"
    output.print_lines([t(f"doctor.{verdict}", broken=broken, warnings=warnings)])
    return min(broken, 1)
