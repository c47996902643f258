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
    "help_pin": (
        "Mark sessions with ★, and keep them in the archive.\n\nprune spares a pinned session, and rm names it.",
        "以 ★ 標記工作階段，並保存在封存區。\n\nprune 會略過已釘選的工作階段，rm 則會特別指出。",
    ),
    "help_unpin": ("Take the pins off sessions.", "取消釘選工作階段。"),
    "pinned": ('Pinned "{title}".', "已釘選「{title}」。"),
    "unpinned": ('Unpinned "{title}".', "已取消釘選「{title}」。"),
    "pinned_several": ("Pinned {count:plural:session}.", "已釘選 {count:,} 個工作階段。"),
    "unpinned_several": ("Unpinned {count:plural:session}.", "已取消釘選 {count:,} 個工作階段。"),
    "is_pinned": ('"{title}" is pinned.', "「{title}」已釘選。"),
    "is_stub": (
        "{id} is empty, but the archive has more of it. To list that, move {path} away.",
        "{id} 是空的，但封存區保有更多內容。若要列出它，請將 {path} 移走。",
    ),
    "ask_trash_pinned": ('"{title}" is pinned. Trash it all the same?', "「{title}」已釘選。仍要移到垃圾桶嗎？"),
    "not_archived": (
        "{id} is not archived, since {agent} gives it no files of its own.",
        "{id} 未封存，因為 {agent} 沒有為它保存獨立的檔案。",
    ),
    "not_archived_desktop": (
        "{id} is not archived, since it is Claude Desktop's.",
        "{id} 未封存，因為它屬於 Claude Desktop。",
    ),
    "not_archived_expired": (
        "{id} is not archived, since its transcript is gone already.",
        "{id} 未封存，因為它的對話記錄已不存在。",
    ),
    "help_archive": (
        "Keep the sessions that an agent deletes for their age.\n\n"
        "They stay listed, searched and priced, and resuming one puts it back. Copies are made whenever ccr lists.",
        "保存代理因老舊而刪除的工作階段。\n\n它們仍可列出、搜尋與計價，繼續時會自動放回。ccr 每次列出時都會更新副本。",
    ),
    "help_on": ("Keep every session of Claude Code and Gemini CLI.", "保存 Claude Code 與 Gemini CLI 的所有工作階段。"),
    "help_off": (
        "Keep only pinned sessions. Asks before any other goes to the Trash.",
        "只保存已釘選的工作階段。將其他的移到垃圾桶前會先詢問。",
    ),
    "help_status": ("Show what is held, and its size.", "顯示保存的內容與大小。"),
    "is_on": ("The archive is on, in {folder}.", "封存已開啟，位於 {folder}。"),
    "is_off": (
        "The archive is off, and takes only pinned sessions; {program} archive on takes all.",
        "封存已關閉，只保存已釘選的工作階段；{program} archive on 會全部保存。",
    ),
    "holding": (
        "{agent}: {count:plural:session}, {deleted:,} deleted by the agent. {size} in all, {own_size} of it extra.",
        "{agent}：{count:,} 個工作階段，其中 {deleted:,} 個已被代理刪除。共 {size}，額外佔用 {own_size}。",
    ),
    "ask_off": (
        "Only the archive has all of {count:plural:session}. Move its copies to the Trash?",
        "有 {count:,} 個工作階段只有封存區保有完整內容。要將這些副本移到垃圾桶嗎？",
    ),
    "policy": (
        "Your administrator's policy in {path} keeps {agent}'s idle sessions for {days:plural:day}."
        " The archive obeys it, and keeps none for longer, pinned or not.",
        "管理員在 {path} 的政策規定 {agent} 閒置的工作階段保留 {days:,} 天。封存會遵守，無論是否釘選都不會保留更久。",
    ),
    "archive_failed": (
        "the archive's copy of {id} in {path} is not up to date: {reason}; put that right and run {program} archive",
        "{path} 中 {id} 的封存副本未能更新：{reason}；請排除問題後再執行 {program} archive",
    ),
    "other_account": (
        "{path} holds {count:plural:session} from {place}, which is not in use. To list or trash them, name that"
        " account with {program} accounts add.",
        "{path} 保存了 {count:,} 個來自 {place} 的工作階段，但該位置目前未使用。"
        "若要列出或丟棄它們，請用 {program} accounts add 加入該帳號。",
    ),
    "unreadable_copy": (
        "The copy in {path} cannot be read ({reason}). It stays until you mend or delete that folder.",
        "無法讀取 {path} 中的副本（{reason}）。它會保留到你修復或刪除該資料夾為止。",
    ),
    "brought_back": ("It is back from the archive.", "已從封存區放回。"),
    "preview_archived": ("deleted by the agent; resuming puts it back", "已被代理刪除；繼續時會自動放回"),
    "setup_deletes": (
        "{agent} deletes sessions that have been idle for {days:plural:day}.",
        "{agent} 會刪除閒置 {days:,} 天的工作階段。",
    ),
    "setup_ask": (
        "Stop that, with {program} keep and {program} archive on?",
        "要用 {program} keep 與 {program} archive on 避免刪除嗎？",
    ),
    "archive_stays": (
        "The archive stays in {path}. It may hold sessions that no agent has any more.",
        "封存區仍保留在 {path}，其中可能有代理已不再保存的工作階段。",
    ),
}
