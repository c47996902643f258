"""`recap`."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Sum up what was done, by repository and branch.\n\nPERIOD is a day, a word such as last-week, an age such as"
        " 3d, or A..B. By default it starts on the last day before today with any activity. A pipe gets Markdown.",
        "依儲存庫與分支，整理做過的事。\n\nPERIOD 可以是某一天、last-week 之類的詞、3d 之類的時間長度，或 A..B。"
        "預設從今天以前最後一個有活動的日子算起。輸出到管線時為 Markdown。",
    ),
    "bad_period": (
        '"{value}" is not a period; try yesterday, last-week, 3d, 2026-12-31 or monday..friday',
        "「{value}」不是期間；請試試 yesterday、last-week、3d、2026-12-31 或 monday..friday",
    ),
    "nothing": ("No session was active in {days}.", "{days} 沒有任何工作階段有活動。"),
    "sessions": ("{count:plural:session}", "{count} 個工作階段"),
    "files": ("Files:", "檔案："),
    "commits": ("Commits:", "提交："),
    "pull_requests": ("Pull requests:", "拉取請求："),
}
