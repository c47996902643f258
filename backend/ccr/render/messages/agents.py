"""What an agent or a session cannot do, and why."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "no_remote": (
        "{agent} has no Remote Control; resume this session without it",
        "{agent} 沒有 Remote Control；請直接繼續這個工作階段",
    ),
    "no_fork": (
        "{agent} has no option to fork a session; resume it as it is",
        "{agent} 沒有分叉工作階段的選項；請直接繼續",
    ),
    "no_skip_permissions": (
        "{agent} has no option to skip permissions; leave that out",
        "{agent} 沒有略過權限確認的選項；請不要使用它",
    ),
    "id_is_a_flag": (
        '{agent} would take the id "{id}" for an option; open this session from its own picker',
        "{agent} 會把 ID「{id}」當成選項；請從它自己的選擇器開啟這個工作階段",
    ),
    "too_old": (
        "{agent} can no longer resume sessions in this early format; read it with {program} view {id}",
        "{agent} 已無法繼續這種早期格式的工作階段；可以用 {program} view {id} 閱讀",
    ),
    "codex_archived": (
        "Codex cannot rename an archived session; run codex unarchive {id} first",
        "Codex 無法重新命名已封存的工作階段；請先執行 codex unarchive {id}",
    ),
    "codex_missing": (
        "renaming needs codex, which could not be started ({reason}); install it or put it on PATH",
        "重新命名需要 codex，但無法啟動它（{reason}）；請安裝，或將它加入 PATH",
    ),
    "codex_refused": (
        "Codex refused: {reason}; try /rename inside the session",
        "Codex 拒絕了這個要求：{reason}；請改在工作階段中使用 /rename",
    ),
    "codex_stopped": (
        "codex app-server stopped without answering; run it yourself to see why, or update Codex",
        "codex app-server 沒有回應就結束了；請自行執行它以查看原因，或更新 Codex",
    ),
    "codex_timeout": (
        "codex app-server did not answer in {seconds} seconds; try again, or use /rename inside the session",
        "codex app-server 在 {seconds} 秒內沒有回應；請再試一次，或在工作階段中使用 /rename",
    ),
    "expired_resume": (
        "this session has expired and cannot be resumed; {program} view {id} shows its prompts, "
        "and {program} keep stops Claude Code deleting others",
        "這個工作階段已過期，無法繼續；{program} view {id} 可查看它的提示，"
        "{program} keep 可避免 Claude Code 再刪除其他工作階段",
    ),
    "crush_refused": (
        "crush session rename failed ({reason}); update Crush, or press Ctrl-R in its own list of sessions",
        "crush session rename 失敗（{reason}）；請更新 Crush，或在它自己的工作階段清單中按 Ctrl-R",
    ),
    "own_folder_only": (
        "{agent} resumes a session only in the folder that it ran in; put that back, or use {program} view {id}",
        "{agent} 只能在工作階段原本的資料夾中繼續；請還原該資料夾，或使用 {program} view {id}",
    ),
    "rename_inside": (
        "{agent} may have this session open, and would put the old name back; use {command} there, or quit it first",
        "{agent} 可能正開著這個工作階段，會改回舊名稱；請在其中使用 {command}，或先結束它",
    ),
    "qwen_archived": (
        "Qwen Code cannot resume an archived session; unarchive it there, or read it with {program} view {id}",
        "Qwen Code 無法繼續已封存的工作階段；請先在其中取消封存，或用 {program} view {id} 閱讀",
    ),
    "too_old_to_rename": (
        "sessions in this early format of {agent} have no name to change; it keeps its title",
        "{agent} 這種早期格式的工作階段沒有名稱可以更改；標題維持不變",
    ),
    "cline_rename": (
        "cline history update failed: {reason}; check that cline is on PATH, and lists this session",
        "cline history update 失敗：{reason}；請確認 cline 在 PATH 中，且列得出這個工作階段",
    ),
}
