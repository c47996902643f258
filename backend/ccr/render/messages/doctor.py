"""`doctor`: its findings and their remedies."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Check the set-up, and say how to mend what is wrong.\n\nExits with 1 only when something is broken (✗).",
        "檢查設定，並說明如何修正問題。\n\n只有在確實故障（✗）時，結束狀態才會是 1。",
    ),
    "help_all": ("Name every file and line that could not be read.", "列出所有無法讀取的檔案與行。"),
    "section_config": ("Config file", "設定檔"),
    "without_config": (
        "The checks below leave this file out.",
        "以下的檢查不採用這個檔案。",
    ),
    "section_programs": ("Programs", "程式"),
    "section_shells": ("Shells", "Shell"),
    "section_agents": ("Agents", "代理"),
    "section_data": ("Transcripts", "對話記錄"),
    "section_folders": ("ccr's folders", "ccr 的資料夾"),
    "healthy": ("All is well.", "一切正常。"),
    "warnings": ("ccr works, with {warnings:plural:warning}.", "ccr 可以運作，但有 {warnings} 項警告。"),
    "broken": ("{broken:plural:problem} to mend, marked ✗.", "有 {broken} 個問題需要修正，以 ✗ 標示。"),
    "only_old": ("{need}; there is only {tool}", "{need}；目前只有 {tool}"),
    "setup_gets_it": ("{program} setup gets it, without root.", "{program} setup 可以取得，不需要 root 權限。"),
    "clipboard": ("A clipboard program is available", "有可用的剪貼簿程式"),
    "clipboard_remote": (
        "Over SSH, copying goes through the terminal, which must allow OSC 52",
        "透過 SSH 連線時，複製會經由終端機完成，終端機必須允許 OSC 52",
    ),
    "no_clipboard": (
        "No clipboard program, so copying goes through the terminal (OSC 52)",
        "沒有剪貼簿程式，複製會經由終端機完成（OSC 52）",
    ),
    "get_clipboard": (
        "If that copies nothing, install wl-clipboard or xclip.",
        "若無法複製，請安裝 wl-clipboard 或 xclip。",
    ),
    "block": ("{shell}: {path} loads ccr", "{shell}：{path} 會載入 ccr"),
    "no_block": (
        "{shell}: {path} does not load ccr, so there is no Ctrl-G and no cd",
        "{shell}：{path} 沒有載入 ccr，因此無法使用 Ctrl-G，也不會切換資料夾",
    ),
    "block_stale": (
        "{shell}: the block in {path} is for a ccr that has moved, or for another copy",
        "{shell}：{path} 中的區塊指向已搬移的 ccr，或另一份安裝",
    ),
    "block_crlf": (
        "{shell}: the block in {path} has Windows line endings, which the shell cannot read",
        "{shell}：{path} 中的區塊使用 Windows 換行字元，shell 無法讀取",
    ),
    "bad_rc": ("{shell}: cannot use {path}: {reason}", "{shell}：無法使用 {path}：{reason}"),
    "no_shell_code": ("{shell}: the shell code is missing from {path}", "{shell}：{path} 缺少 shell 程式碼"),
    "run_setup": ("Run {program} setup.", "請執行 {program} setup。"),
    "mend_then_setup": ("Mend the file, then run {program} setup.", "請先修正該檔案，再執行 {program} setup。"),
    "reinstall": ("Install ccr again.", "請重新安裝 ccr。"),
    "backend": ("ccr-backend is on PATH, at {path}", "ccr-backend 在 PATH 中，位於 {path}"),
    "no_backend": (
        "ccr-backend, which the shell function calls, is not on PATH",
        "shell 函式需要的 ccr-backend 不在 PATH 中",
    ),
    "add_to_path": (
        "Run {program} setup and open a new terminal, or add {folder} to PATH.",
        "請執行 {program} setup 並開啟新的終端機，或將 {folder} 加入 PATH。",
    ),
    "other_backend": (
        "The shell function calls {path}, which is another copy of ccr",
        "shell 函式呼叫的 {path} 屬於另一份 ccr",
    ),
    "keep_one": ("Uninstall one of the two, then run setup from the other.", "請移除其中一份，再用另一份執行 setup。"),
    "name_clash": (
        "{other} is another program, and ccr's shell function has the same name",
        "{other} 是另一個程式，與 ccr 的 shell 函式同名",
    ),
    "rename": (
        "ccr-backend setup renames it; --cmd NAME chooses.",
        "ccr-backend setup 會替函式改名；可用 --cmd NAME 指定。",
    ),
    "other_program": ("{other} is another program", "{other} 是另一個程式"),
    "agent": ("{agent}: {command} is at {path}", "{agent}：{command} 位於 {path}"),
    "no_agent": ("{agent}: {command} is not on PATH", "{agent}：{command} 不在 PATH 中"),
    "get_agent": (
        "Resuming needs it. Install {agent}, unless {command} is an alias or a function of yours.",
        "繼續工作階段時需要它。請安裝 {agent}；若 {command} 是你自訂的別名或函式則不必。",
    ),
    "sessions": ("{agent}: {count:plural:session} in {path}", "{agent}：{path} 中有 {count:,} 個工作階段"),
    "expired": (
        "{agent}: {count:plural:expired session} known from {path}",
        "{agent}：從 {path} 得知 {count:,} 個已過期的工作階段",
    ),
    "no_sessions": ("{agent}: no sessions in {path}", "{agent}：{path} 中沒有工作階段"),
    "root_unreadable": ("{agent}: cannot read {path}", "{agent}：無法讀取 {path}"),
    "retention": ("{agent} keeps idle sessions for {days:plural:day}", "{agent} 會將閒置的工作階段保留 {days:,} 天"),
    "no_age_limit": ("{agent} deletes no session for being idle", "{agent} 不會因閒置而刪除工作階段"),
    "archived": (
        "{agent} deletes sessions after {days:plural:idle day}, and the archive keeps them",
        "{agent} 會刪除閒置 {days:,} 天的工作階段，封存區會保存它們",
    ),
    "short_retention": (
        "{agent} deletes sessions that have been idle for {days:plural:day}",
        "{agent} 會刪除閒置達 {days:,} 天的工作階段",
    ),
    "run_keep": ("{program} keep stops that.", "{program} keep 可以避免這件事。"),
    "ask_administrator": ("A policy sets that, so ask your administrator.", "這是組織政策的設定，請洽詢管理員。"),
    "override": (
        "{path} sets {days:plural:day}, which beats your setting and can delete any project's sessions",
        "{path} 設為 {days:,} 天，優先於你的設定，可能刪除任何專案的工作階段",
    ),
    "local_override": (
        "{path} sets {days:plural:day}, which beats your setting for that project's sessions",
        "{path} 設為 {days:,} 天，對該專案的工作階段而言優先於你的設定",
    ),
    "count_limit": (
        "{path} has all but a project's newest {count:plural:session} deleted, whatever their age",
        "{path} 讓每個專案只保留最新的 {count:,} 個工作階段，其餘不論新舊都會刪除",
    ),
    "count_limit_remedy": ("Remove {key} from that file.", "請移除該檔案中的 {key}。"),
    "override_remedy": (
        "Remove {key} from a project's file. Only your administrator can change a policy.",
        "若是專案的檔案，請移除其中的 {key}；若是組織政策，只有管理員能更改。",
    ),
    "all_read": ("Every file and line was read", "所有檔案與每一行都已讀取"),
    "at_lines": ("at line {numbers}", "第 {numbers} 行"),
    "at_bytes": ("at byte {numbers}", "第 {numbers} 個位元組"),
    "bad_line": ("{path}: {count:plural:unreadable line}, {where}", "{path}：有 {count:,} 行無法讀取，位於{where}"),
    "bad_line_remedy": (
        "Only such lines are skipped. Mend or delete them to end this warning.",
        "只會略過這些行。修正或刪除它們之後，就不會再出現此警告。",
    ),
    "long_line": (
        "{path}: {count:plural:line} over the limit of {limit} MiB, {where}",
        "{path}：有 {count:,} 行超過 {limit} MiB 的上限，位於{where}",
    ),
    "long_line_remedy": (
        "Only such lines are skipped. To read one, open the file itself.",
        "只會略過這些行。若要閱讀，請直接開啟檔案。",
    ),
    "bad_file": ("{path}: cannot be read: {detail}", "{path}：無法讀取：{detail}"),
    "bad_file_remedy": (
        "Such a file is left out. Check its permissions and what it links to, or move it away.",
        "這類檔案不會列出。請檢查其權限與連結目標，或將它移走。",
    ),
    "duplicate": (
        "{path}: has the same id as {detail}, which is the one listed",
        "{path}：與 {detail} 的 ID 相同，列出的是後者",
    ),
    "duplicate_remedy": (
        "Compare the two, and move away the one you do not need.",
        "請比較兩者，並移走不需要的那一份。",
    ),
    "more_files": (
        "… and {count:plural:more file}; {program} doctor --all names them",
        "…還有 {count:,} 個檔案；{program} doctor --all 會全部列出",
    ),
    "unpriced": ("Models with no known price, and their tokens: {models}", "價格未知的模型及其 token 數：{models}"),
    "unpriced_remedy": (
        "Costs leave them out. Upgrading ccr brings the newest prices, but some agents record too little to price.",
        "費用不包含這些模型。升級 ccr 可取得最新的價目表，但有些代理記錄的用量不足以計價。",
    ),
    "cache": ("The cache in {path} takes {size}", "快取位於 {path}，占用 {size}"),
    "read_only": ("it is read-only", "它是唯讀的"),
    "bad_cache": ("Cannot use the cache in {path}: {reason}", "無法使用 {path} 中的快取：{reason}"),
    "mend_cache": (
        "Every command is slow without it. Free some space, delete that folder, or set CCR_CACHE to another.",
        "修正之前每個指令都會很慢。請釋出空間、刪除該資料夾，或將 CCR_CACHE 設為其他位置。",
    ),
    "not_private": (
        "Other users can enter {path}, which holds text from your sessions",
        "其他使用者可以進入 {path}，其中存有工作階段的文字",
    ),
}
