"""`blame`."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Find the sessions that wrote some lines, a commit or a pull request.\n\nIt covers every agent, and shows the"
        " prompt that asked for the change and what the agent said about it.",
        "找出寫下某幾行、某個提交或拉取請求的工作階段。\n\n涵蓋所有代理程式，並顯示要求這項變更的提示，以及代理程式的說明。",
    ),
    "help_view": ("Read the likeliest session at that turn.", "從該回合開始閱讀最可能的工作階段。"),
    "help_resume": ("Resume the likeliest session.", "繼續最可能的工作階段。"),
    "no_author": ("no session wrote {target}", "沒有任何工作階段寫過 {target}"),
    "unknown_target": (
        '"{target}" is not a file here, a commit of this repository, or the address of a pull request',
        "「{target}」不是這裡的檔案、此儲存庫的提交，也不是拉取請求的網址",
    ),
    "not_a_file": (
        "{path} is not a file; name one, such as src/app.py:12",
        "{path} 不是檔案；請指定檔案，例如 src/app.py:12",
    ),
    "no_such_lines": (
        "{path} has {count:plural:line}; give a line or a range among them, such as :1-{count}",
        "{path} 共有 {count} 行；請指定其中的一行或範圍，例如 :1-{count}",
    ),
    "too_large": (
        "{name} is over blame's limit of {limit} MB; ask about a smaller file or commit",
        "{name} 超過 blame 的 {limit} MB 上限；請改查較小的檔案或提交",
    ),
    "nobody": ("no session", "無工作階段"),
    "turn": ("turn {turn}", "第 {turn} 回合"),
    "turn_on_branch": ("turn {turn} of branch {branch}", "分支 {branch} 第 {turn} 回合"),
    "request": ("before", "先前"),
    "prompt": ("prompt", "提示"),
    "reply": ("reply", "回覆"),
    "made_commit": ("committed {name}", "提交了 {name}"),
    "made_pr": ("opened {name}", "開啟了 {name}"),
    "removed": ("removed lines of {name}", "移除了 {name} 的幾行"),
    "more_turns": ("and {count:plural:more turn}", "另有 {count} 個回合"),
    "more_sessions": (
        "and {count:plural:more session}; a pipe gets them all",
        "另有 {count} 個工作階段；輸出到管線可看到全部",
    ),
    "question_one": ("v reads that turn, r resumes, Enter leaves:", "v 閱讀該回合，r 繼續，Enter 離開："),
    "question": ("A number reads that turn, r1 resumes, Enter leaves:", "輸入編號閱讀該回合，r1 繼續，Enter 離開："),
}
