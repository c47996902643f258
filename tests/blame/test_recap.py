import time

from support.rollouts import Rollout
from support.secrets import API_KEY
from support.transcripts import Transcript

DAY = 86400


def noon(days_ago):
    return (time.time() // DAY - days_ago) * DAY + DAY / 2


def date(days_ago):
    return time.strftime("%Y-%m-%d", time.gmtime(noon(days_ago)))


def long_job(home):
    made = Transcript(home, home.folder("shop"), branch="retry").title("Retry requests")
    for days_ago, name in ((9, "old"), (3, "new")):
        made.time = noon(days_ago)
        made.prompt(f"Write the {name} part now").tool("Write", file_path=f"{made.cwd}/{name}.py", content="x")
        made.tool("Bash", f"[retry {days_ago}abcdef] Add {name}", command=f"git commit -m 'Add {name}'")
        made.reply(f"The {name} part works. Here is how:\n\n```\ncode\n```")
    return made.tool("Bash", "https://github.com/acme/shop/pull/7", command="gh pr create").write()


def test_it_starts_on_the_last_day_worked_and_counts_only_that_period(home):
    long_job(home)
    Rollout(home, home.folder("blog"), age=1).turn("Fix the feed", "Fixed.").write()
    Transcript(home, age=20 * DAY).turn("Long ago").write()
    cost = home.json("stats", "--since", date(3), program="ccc")["total"]["cost_usd"]
    assert home.json("recap")["cost_usd"] == cost < home.json("stats", "--since", date(9))["total"]["cost_usd"]
    assert home.run("recap").stdout.split("\n") == [
        f"# {date(3)} – {date(0)} · 2 sessions · <$0.01",
        "",
        "## blog · main · <$0.01",
        "- Fix the feed",
        "  - Fixed.",
        "",
        "## shop · retry · <$0.01",
        "- Retry requests → Write the new part now",
        "  - The new part works.",
        "- Files: `new.py`",
        "- Commits: `3abcdef Add new`",
        "- Pull requests: https://github.com/acme/shop/pull/7",
        "",
    ]


def test_a_past_period_ends_as_it_did_then_and_a_fork_repeats_nothing(home):
    made = long_job(home)
    fork = Transcript(home, made.cwd, age=1)
    fork.records = [{**one, "sessionId": fork.id, "forkedFrom": {"sessionId": made.id}} for one in made.records]
    fork.last = made.last
    fork.turn("Try another way").write()
    ((stint,),) = (group["sessions"] for group in home.json("recap", date(9))["groups"])
    assert (stint["id"], stint["ending"], stint["files"]) == (made.id, "The old part works.", ["old.py"])
    assert (stint["commits"], stint["pull_requests"]) == ([{"hash": "9abcdef", "subject": "Add old"}], [])
    idle = home.run("recap", f"{date(8)}..{date(4)}")
    assert (idle.stdout, idle.stderr) == ("", f"No session was active in {date(8)} – {date(4)}.\n")
    assert "is not a period" in home.run("recap", "someday", status=2).stderr


def test_a_day_has_the_branch_and_the_ending_of_that_day(home):
    made = Transcript(home, branch="first")
    made.time = noon(5)
    made.turn("Start the work on it", "Started.").prompt("Go on with the rest")
    made.time, made.branch = noon(3), "second"
    made.reply("Finished.").write()
    found = [home.json("recap", date(days_ago))["groups"][0] for days_ago in (5, 3)]
    assert [(one["branch"], one["sessions"][0]["ending"]) for one in found] == [
        ("first", "Started."),
        ("second", "Finished."),
    ]


def test_what_is_pasted_has_no_secret_and_no_markup(home):
    Transcript(home, age=1).turn(f"Use <img src=x> {API_KEY} \x1b[2J", f"Saved {API_KEY}.").write()
    printed = home.run("recap").stdout + home.run("recap", "--json").stdout
    assert API_KEY[:20] not in printed and "\x1b" not in printed and r"\<img" in printed
