"""The query language and the `search` command."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Search inside the conversations.\n\nGive a few words or a sentence. The best match comes first, even if it"
        ' lacks a word. "A phrase" in quotes must occur, and not:word excludes. Exits with 1 when nothing matches.'
        "\n\n\b\n"
        "file:PATH     edited that file       dir:TEXT     branch:TEXT\n"
        "cmd:TEXT      ran that command       model:TEXT   agent:NAME\n"
        "by:me         or by:agent            pr:42        in:all\n"
        "date:today    date:2026-12           since:2d     before:1w\n"
        "date:monday   date:last-week         date:2026-11..yesterday\n"
        "is:running    is:fork                is:pinned    account:NAME",
        "搜尋對話內容。\n\n可輸入幾個詞或一個句子。最相關的排在最前面，即使缺少某個詞。"
        '加引號的片語如 "a phrase" 必須出現；not:詞 可排除。沒有結果時結束碼為 1。\n\n\b\n'
        "file:PATH     編輯過該檔案           dir:TEXT     branch:TEXT\n"
        "cmd:TEXT      執行過該指令           model:TEXT   agent:NAME\n"
        "by:me         或 by:agent            pr:42        in:all\n"
        "date:today    date:2026-12           since:2d     before:1w\n"
        "date:monday   date:last-week         date:2026-11..yesterday\n"
        "is:running    is:fork                is:pinned    account:NAME",
    ),
    "help_exact": ("Demand every word, as it is written.", "每個詞都必須照原樣出現。"),
    "lacks": ("lacks: {words}", "缺少：{words}"),
    "on_branch": ("{role} #{turn}, branch {branch}", "{role} #{turn}，分支 {branch}"),
    "bad_is": (
        'is: takes pinned, running or fork, not "{value}"',
        "is: 只接受 pinned、running 或 fork，不接受「{value}」",
    ),
    "help_deep": ("Also search tool output, thinking and subagents.", "一併搜尋工具輸出、思考過程與子代理。"),
    "help_regex": ("Treat the words as one regular expression.", "把查詢詞當成一個正規表示式。"),
    "help_limit": (
        "Show at most N sessions (on a terminal, 20 by default).",
        "最多顯示 N 個工作階段（在終端機上預設為 20）。",
    ),
    "empty": (
        "give something to search for, such as a word or file:app.py",
        "請提供搜尋內容，例如一個詞或 file:app.py",
    ),
    "nothing": (
        "nothing matches; --deep also searches tool output, thinking and subagents",
        "沒有符合的結果；--deep 會一併搜尋工具輸出、思考過程與子代理",
    ),
    "nothing_here": (
        "nothing matches here, but ccc search finds {count:plural:session} of other agents",
        "這裡沒有符合的結果，但 ccc search 可找到 {count} 個其他代理的工作階段",
    ),
    "nothing_deep": ("nothing matches", "沒有符合的結果"),
    "only_hidden": (
        "nothing matches but {count:plural:hidden session}; add --all",
        "只有 {count} 個隱藏的工作階段符合；請加上 --all",
    ),
    "typo": ("A word occurs nowhere, so one typo in it is allowed.", "有個詞完全沒出現過，因此容許它有一個錯字。"),
    "more": (
        "{shown} of {total:,}; --limit {total} shows them all",
        "顯示 {shown} 個，共 {total:,} 個；--limit {total} 可全部列出",
    ),
    "too_long": ("the query is over {limit:,} characters; shorten it", "查詢超過 {limit:,} 個字元；請縮短"),
    "no_value": (
        "{filter} needs a value right after the colon; to search for that text, put it in double quotes",
        "{filter} 的冒號後面需要一個值；若要搜尋這段文字，請加上雙引號",
    ),
    "bad_by": ('by: takes me or agent, not "{value}"', "by: 只接受 me 或 agent，不接受「{value}」"),
    "bad_in": ('in: takes only all, not "{value}"', "in: 只接受 all，不接受「{value}」"),
    "bad_agent": ('agent: takes one of {agents}, not "{value}"', "agent: 只接受 {agents}，不接受「{value}」"),
    "bad_pr": ('pr: takes a number such as 42, not "{value}"', "pr: 需要像 42 這樣的數字，而不是「{value}」"),
    "bad_date": (
        '{filter}: cannot read "{value}"; write today, monday, last-week, 2026-12, 2026-12-31, or an age such as 3h'
        " or 2d. date: also takes EARLIER..LATER",
        "{filter}: 無法解讀「{value}」；請寫 today、monday、last-week、2026-12、2026-12-31，或 3h、2d 這類時間長度。"
        "date: 也接受「較早..較晚」",
    ),
    "slow_pattern": (
        'the pattern "{pattern}" took over {seconds} seconds on one message;'
        " avoid a repeat inside a repeat, as in (a+)+",
        "樣式「{pattern}」在單一訊息上花了超過 {seconds} 秒；請避免重複之中再重複，例如 (a+)+",
    ),
    "bad_pattern": (
        '"{pattern}" is not a regular expression: {reason}; fix it, or leave out --regex',
        "「{pattern}」不是有效的正規表示式：{reason}；請修正，或不要使用 --regex",
    ),
    "unsearched": (
        "There was not enough memory to search {path}, so it is left out.",
        "記憶體不足，無法搜尋 {path}，因此略過。",
    ),
}
