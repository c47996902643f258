"""The command line's own words: the help of the core commands and of the options that commands share."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "try_help": ("Run {command} --help for the usage.", "執行 {command} --help 查看用法。"),
    "bad_language": ('--lang takes en or zh, not "{value}"', "--lang 只接受 en 或 zh，不接受「{value}」"),
    "system_error": (
        "{reason}; {program} doctor checks the set-up",
        "{reason}；{program} doctor 可以檢查設定",
    ),
    "no_memory": (
        "there is not enough memory for this session; close other programs, or raise the limit (ulimit -v)",
        "記憶體不足以處理這個工作階段；請關閉其他程式，或提高上限（ulimit -v）",
    ),
    "did_you_mean": (
        'there is no command "{word}"; did you mean {program} {command}?',
        "沒有「{word}」這個指令；是不是要用 {program} {command}？",
    ),
    "program": ("{program}", "{program}"),
    "help": ("Show this message and exit.", "顯示這則說明後結束。"),
    "json": ("Print JSON.", "輸出 JSON。"),
    "here": ("Only this folder and below, with its worktrees.", "只限此資料夾及其下層，包含其 worktree。"),
    "project": ("Only that folder and below, with its worktrees.", "只限該資料夾及其下層，包含其 worktree。"),
    "all": ("Include empty, headless and archived sessions.", "包含空白、無介面執行及已封存的工作階段。"),
    "expired": ("Include sessions that Claude Code has deleted.", "包含已被 Claude Code 刪除的工作階段。"),
    "sort": (
        "Sort by time, title, dir, size, cost, messages or tokens.",
        "依 time、title、dir、size、cost、messages 或 tokens 排序。",
    ),
    "list": (
        "List sessions, newest first.\n\nA terminal gets a table of 20 rows, or N. A pipe gets every row, with tabs"
        " between number, id, agent, time, title, folder, branch, messages, bytes and cost.",
        "列出工作階段，最新的在前。\n\n在終端機顯示 20 列（或 N 列）的表格。輸出到管線時列出全部，"
        "以 Tab 分隔編號、ID、代理、時間、標題、資料夾、分支、訊息數、位元組與費用。",
    ),
    "projects": ("List folders with their sessions, size and cost.", "列出資料夾及其工作階段數、大小與費用。"),
}
