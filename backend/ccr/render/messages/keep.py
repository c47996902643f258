"""How long sessions are kept."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Stop agents from deleting sessions after 30 idle days.\n\nSets Claude Code's cleanupPeriodDays and Gemini"
        " CLI's general.sessionRetention.maxAge in your settings to DAYS (default 3650),"
        " and leaves the rest of each file as it was. Asks before shortening.",
        "避免代理刪除閒置 30 天的工作階段。\n\n將設定檔中 Claude Code 的 cleanupPeriodDays 與 Gemini CLI 的 "
        "general.sessionRetention.maxAge 設為 DAYS（預設 3650），"
        "其餘內容維持原樣。縮短天數前會先詢問。",
    ),
    "zero": (
        "0 does not mean for ever: Claude Code rejects it, and older versions then save nothing; run {program} keep",
        "0 並不代表永久保留：Claude Code 不接受這個值，舊版則會完全不儲存；請直接執行 {program} keep",
    ),
    "out_of_range": ("DAYS must be from 1 to {most:,}", "DAYS 必須介於 1 到 {most:,}"),
    "shorter": (
        "{agent} now keeps idle sessions for {before:plural:day}."
        " With {days:,}, its next sweep deletes {count:plural:session} for good.",
        "{agent} 目前會保留閒置的工作階段 {before:,} 天。改為 {days:,} 天後，下次清理會永久刪除 {count:,} 個工作階段。",
    ),
    "ask_shorten": ("Shorten it?", "要縮短嗎？"),
    "done": (
        "Set {key} in {path}: {agent} keeps idle sessions for {days:plural:day}.",
        "已在 {path} 設定 {key}：{agent} 會保留閒置的工作階段 {days:,} 天。",
    ),
    "override": (
        "But {path} sets {key} to {days:plural:day}, which beats your setting and can delete any project's sessions."
        " Remove it from a project's file. Only your administrator can change a policy.",
        "但 {path} 將 {key} 設為 {days:,} 天，它的優先順序高於你的設定，可能刪除任何專案的工作階段。"
        "若是專案的檔案，請移除該設定；若是組織政策，只有管理員能更改。",
    ),
    "local_override": (
        "But {path} sets {key} to {days:plural:day}, which beats your setting for that project. Remove it there.",
        "但 {path} 將 {key} 設為 {days:,} 天，在該專案中優先於你的設定。請從該檔案移除。",
    ),
    "count_limit": (
        "But {path} sets {key}, so all but a project's newest {count:plural:session} are deleted. Remove it there.",
        "但 {path} 設定了 {key}，因此每個專案只會保留最新的 {count:,} 個工作階段。請從該檔案移除。",
    ),
    "already_forever": (
        "{agent} already deletes no session for being idle, so {path} was left alone.",
        "{agent} 原本就不會因閒置而刪除工作階段，因此未變更 {path}。",
    ),
    "not_json": (
        "{path} was left alone, since it is not a valid JSON object ({reason}); fix it and run {program} keep again",
        "{path} 不是有效的 JSON 物件（{reason}），因此未做變更；請修正後再執行 {program} keep",
    ),
    "unreadable": (
        "cannot read {path}: {reason}; put that right and run {program} keep again",
        "無法讀取 {path}：{reason}；請排除問題後再執行 {program} keep",
    ),
    "unwritable": (
        "cannot write {path}: {reason}; set {key} to {days} days wherever that file comes from",
        "無法寫入 {path}：{reason}；請在該檔案的來源將 {key} 設為 {days} 天",
    ),
    "label_archived": ("archived", "已封存"),
    "damaged": (
        "{path} is damaged ({reason}); mend it, or move it away to start afresh",
        "{path} 已損毀（{reason}）；請修復它，或將它移走以重新開始",
    ),
}
