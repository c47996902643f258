"""Finding sessions, and the words and units that every view of one shares."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "no_match": (
        'no session matches "{reference}"; run {program} to browse',
        "沒有符合「{reference}」的工作階段；執行 {program} 來瀏覽",
    ),
    "no_match_here": (
        'no session matches "{reference}"; run {program} to browse, or ccc for other agents too',
        "沒有符合「{reference}」的工作階段；執行 {program} 來瀏覽，或用 ccc 一併查看其他代理",
    ),
    "ambiguous": (
        '"{reference}" matches {count} sessions; use one of these ids:',
        "「{reference}」符合 {count} 個工作階段；請改用下列其中一個 ID：",
    ),
    "no_numbers": (
        'numbers such as "{reference}" shift as sessions are used; give the id or the exact title',
        "「{reference}」這類編號會隨使用而變動；請提供 ID 或完整標題",
    ),
    "short_prefix": (
        '"{reference}" is too short to be safe; give at least 8 characters of the id',
        "「{reference}」太短，不夠安全；請提供 ID 的至少 8 個字元",
    ),
    "no_nth": (
        "there is no session number {number}; {program} list shows the numbers",
        "沒有編號 {number} 的工作階段；{program} list 會列出編號",
    ),
    "none": (
        "No sessions yet. ccr looked in {places}. Try {program} demo.",
        "還沒有任何工作階段。ccr 查看過 {places}。可以試試 {program} demo。",
    ),
    "only_other_agents": (
        "{program} lists no session here, but ccc has {count:plural:session} of other agents.",
        "{program} 在這裡沒有工作階段，但 ccc 有 {count} 個其他代理的工作階段。",
    ),
    "none_in_scope": (
        "No sessions in this scope. Leave out --here or -p, or add --all for the hidden ones.",
        "這個範圍內沒有工作階段。請拿掉 --here 或 -p，或加上 --all 以包含隱藏的。",
    ),
    "none_then": ("No session was in use in that time.", "該期間沒有使用任何工作階段。"),
    "help_since": (
        "From then on: 2d, today, monday, last-week, or a date such as 2026-12-01.",
        "從該時間起：2d、today、monday、last-week，或 2026-12-01 這類日期。",
    ),
    "help_until": ("Up to and including then.", "到該時間為止（含）。"),
    "bad_date": (
        '{option} takes 3h, 2d, today, monday, last-week, this-month or a date such as 2026-12-01, not "{value}"',
        "{option} 只接受 3h、2d、today、monday、last-week、this-month 或 2026-12-01 這類日期，不接受「{value}」",
    ),
    "backwards": (
        "--since {since} is later than --until {until}; swap them",
        "--since {since} 晚於 --until {until}；請將兩者對調",
    ),
    "empty_project": (
        "-p was given an empty value; name a folder, or leave -p out for every folder",
        "-p 的值是空的；請指定資料夾，或拿掉 -p 以涵蓋所有資料夾",
    ),
    "here_is_gone": (
        "the current folder no longer exists; cd to another one",
        "目前的資料夾已不存在；請先 cd 到別處",
    ),
    "no_temporary": (
        "cannot write to {folder}: {reason}; make room there, or set TMPDIR to another folder",
        "無法寫入 {folder}：{reason}；請清出空間，或將 TMPDIR 設為其他資料夾",
    ),
    "unreadable": (
        "cannot read {path}: {reason}; run {program} doctor",
        "無法讀取 {path}：{reason}；請執行 {program} doctor",
    ),
    "some_unreadable": (
        "{count:plural:file or folder|files or folders} could not be read; see {program} doctor",
        "有 {count} 個檔案或資料夾無法讀取；請見 {program} doctor",
    ),
    "left_out": (
        "{count:plural:file or folder|files or folders} could not be read, so sessions may be missing"
        " ({path}: {reason}); see {program} doctor",
        "有 {count} 個檔案或資料夾無法讀取，因此可能缺少工作階段（{path}：{reason}）；請見 {program} doctor",
    ),
    "gone": (
        "session {id} is no longer there; if it was trashed, {program} restore puts it back",
        "工作階段 {id} 已經不在了；如果是被移到垃圾桶，{program} restore 可以還原",
    ),
    "skipped_lines": (
        "{count:plural:line} of this transcript could not be read; {program} doctor says which",
        "這份對話記錄有 {count} 行無法讀取；{program} doctor 會指出是哪些",
    ),
    "indexing": ("Reading sessions… {done}/{total}", "正在讀取工作階段… {done}/{total}"),
    "count": ("{count:plural:session}", "{count:,} 個工作階段"),
    "more": ("… and {count:,} more", "…還有 {count:,} 個"),
    "list_more": (
        "{shown} of {total:,}; {program} list {total} shows them all",
        "顯示 {shown} 個，共 {total:,} 個；{program} list {total} 可全部列出",
    ),
    "just_now": ("just now", "剛剛"),
    "minutes_ago": ("{n}m ago", "{n} 分鐘前"),
    "hours_ago": ("{n}h ago", "{n} 小時前"),
    "days_ago": ("{n}d ago", "{n} 天前"),
    "months_ago": ("{n}mo ago", "{n} 個月前"),
    "years_ago": ("{n}y ago", "{n} 年前"),
    "messages_short": ("msgs", "則"),
    "message_short": ("msg ", "則"),
    "desktop": ("Desktop", "Desktop"),
    "expired": ("expired", "已過期"),
    "no_folder": ("(no folder)", "（無資料夾）"),
    "column_folder": ("Folder", "資料夾"),
    "column_sessions": ("Sessions", "工作階段"),
    "column_size": ("Size", "大小"),
    "column_tokens": ("Tokens", "Token"),
    "column_cost": ("Cost", "費用"),
    "column_last_used": ("Last used", "最後使用"),
    "cost_note": ("Costs are estimates at API prices.", "費用是依 API 定價估算的。"),
    "unpriced_note": (
        "A + marks a cost that leaves out models with no known price ({tokens} tokens).",
        "標有 + 的費用不含價格未知的模型（{tokens} 個 token）。",
    ),
    "role_title": ("title", "標題"),
    "role_user": ("you", "你"),
    "role_assistant": ("agent", "代理"),
    "role_command": ("ran", "指令"),
    "role_path": ("file", "檔案"),
    "role_output": ("output", "輸出"),
    "role_thinking": ("thinking", "思考"),
    "role_subagent": ("subagent", "子代理"),
}
