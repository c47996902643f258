"""Moving, packing and unpacking."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help_mv": (
        "Have sessions follow a project folder that was moved or renamed.\n\nEvery agent's sessions in OLD and below"
        " it go to NEW, with Claude Code's project memory. No project file is moved. {program} mv NEW OLD undoes it.",
        "專案資料夾搬移或改名後，讓工作階段跟著移過去。\n\nOLD 及其下所有代理的工作階段，連同 Claude Code 的專案記憶，"
        "都會移到 NEW。不會移動任何專案檔案。{program} mv NEW OLD 可以復原。",
    ),
    "help_pack": (
        "Put sessions in one file, for another machine or account.\n\nIt holds their files as they are, secrets"
        " included. In a pipe it goes to stdout: {program} pack ID | ssh box {program} unpack",
        "將工作階段打包成一個檔案，以便帶到另一台電腦或另一個帳號。\n\n檔案內容維持原樣，包含其中的機密。"
        "在管線中會寫到 stdout：{program} pack ID | ssh box {program} unpack",
    ),
    "help_output": (
        "Write to FILE. On a terminal, the default is named for the id.",
        "寫入 FILE。在終端機上，預設以 ID 命名。",
    ),
    "help_unpack": (
        "Add the sessions of a pack, from FILE or stdin.\n\nOne that is here already is skipped, unless the pack has"
        " more of it: then the old one goes to the Trash. One that has gone on in both places is refused.",
        "從 FILE 或 stdin 加入打包的工作階段。\n\n已存在的會略過；若打包的版本有後續內容，則舊的會移到垃圾桶。"
        "兩邊各自有後續內容的會被拒絕。",
    ),
    "help_map": (
        "Sessions that ran in OLD belong in NEW here. The home folder needs none.",
        "原本在 OLD 執行的工作階段，在這裡屬於 NEW。家目錄不需指定。",
    ),
    "help_account": ("Into that account's folder.", "放入該帳號的資料夾。"),
    "empty_folder": ("a folder cannot be empty; give its path", "資料夾不能是空字串；請指定路徑"),
    "same_folder": ("OLD and NEW are both {old}; give two folders", "OLD 與 NEW 都是 {old}；請指定兩個不同的資料夾"),
    "nothing_there": (
        "no session is in {old}; {program} projects lists the folders that have some",
        "{old} 中沒有工作階段；{program} projects 會列出有工作階段的資料夾",
    ),
    "no_new_folder": (
        "{new} is not a folder; move the project there first, since ccr moves only its sessions",
        "{new} 不是資料夾；ccr 只會移動工作階段，請先將專案移到那裡",
    ),
    "maybe_inside": (
        "{old} may have become {inner}; give that as NEW, or {new}/. for the outer folder",
        "{old} 可能已變成 {inner}；請以它作為 NEW，若是指外層資料夾，請寫 {new}/.",
    ),
    "settings_stay": (
        "The agents' settings for the old folder stay behind: they will ask for trust again, and Claude Code's local"
        " MCP servers and up-arrow history do not follow.",
        "代理為舊資料夾保存的設定不會跟著移動：它們會再次詢問是否信任，"
        "Claude Code 的本機 MCP 伺服器與向上鍵歷史也不會移過去。",
    ),
    "tied": (
        "{agent} resumes a session only in the folder that it ran in. Elsewhere, use {program} resume --with.",
        "{agent} 只能在工作階段原本的資料夾中繼續。在其他資料夾請使用 {program} resume --with。",
    ),
    "ask_move": (
        "Move {count:plural:session} from {old} to {new}?",
        "要將 {count:,} 個工作階段從 {old} 移到 {new} 嗎？",
    ),
    "moved": (
        "Moved {count:plural:session} from {old} to {new}.",
        "已將 {count:,} 個工作階段從 {old} 移到 {new}。",
    ),
    "may_be_running": (
        '"{title}" may be running, perhaps in a container: ccr cannot check {path} from here.'
        " Quit it there, or if it is not running, use {program} mv --force",
        "「{title}」可能正在執行（也許在容器中）：ccr 無法從這裡確認 {path}。"
        "請先在那裡結束它；若它並未執行，請使用 {program} mv --force",
    ),
    "move_failed": (
        "the move did not finish: {path}: {reason}; nothing is lost, so put that right and run {program} mv again",
        "移動未完成：{path}：{reason}；沒有遺失任何資料，請排除問題後再執行 {program} mv",
    ),
    "left_behind": (
        "Some files stay in {path}, since {target} has others of the same names. Merge them by hand.",
        "部分檔案仍留在 {path}，因為 {target} 已有同名的其他檔案。請手動合併。",
    ),
    "in_the_way": ("another copy of it is at {path}", "{path} 已有它的另一份副本"),
    "only_remembered": (
        'ccr remembers the new folder of "{title}", but the agent\'s own picker will not: {why}',
        "ccr 已記住「{title}」的新資料夾，但代理本身的選單不會知道：{why}",
    ),
    "pack_cli": (
        '"{title}" cannot be packed, since {agent} gives it no files of its own; {program} export saves its text',
        "「{title}」無法打包，因為 {agent} 沒有為它保存獨立的檔案；{program} export 可以儲存其文字",
    ),
    "pack_desktop": (
        '"{title}" is a Claude Desktop conversation; resume it, and pack the fork that this makes',
        "「{title}」是 Claude Desktop 的對話；請先繼續它，再打包產生的分叉",
    ),
    "pack_expired": (
        '"{title}" has expired, so there is no transcript to pack',
        "「{title}」已過期，沒有對話記錄可以打包",
    ),
    "twins": ("two accounts hold {id}; pack each by itself", "有兩個帳號都有 {id}；請分開打包"),
    "not_to_terminal": (
        "a pack is not text; give -o FILE, or pipe it",
        "打包檔不是文字；請指定 -o FILE，或使用管線",
    ),
    "exists": (
        "{path} exists, and is not a pack to replace; give another name with -o",
        "{path} 已存在，且不是可以取代的打包檔；請用 -o 指定其他名稱",
    ),
    "pack_failed": (
        "nothing was packed: {path}: {reason}; put that right and try again",
        "未打包任何工作階段：{path}：{reason}；請排除問題後再試",
    ),
    "packed_base": (
        'The whole of "{title}" is included, since a fork cannot resume without it.',
        "已包含完整的「{title}」，因為分叉少了它就無法繼續。",
    ),
    "packed": ("Packed {count:plural:session} into {path}.", "已將 {count:,} 個工作階段打包到 {path}。"),
    "piped": ("Packed {count:plural:session}.", "已打包 {count:,} 個工作階段。"),
    "too_large": (
        "a pack holds at most {size} GiB and {count:,} files; pack fewer sessions at a time",
        "一個打包檔最多 {size} GiB、{count:,} 個檔案；請減少每次打包的工作階段",
    ),
    "needs_file": ("give the pack's FILE, or pipe it in", "請指定打包檔 FILE，或透過管線傳入"),
    "bad_map": ('--map takes OLD=NEW, not "{value}"', "--map 需要 OLD=NEW，不接受「{value}」"),
    "no_account": (
        '{agent} has no account "{name}"; {program} accounts lists them',
        "{agent} 沒有名為「{name}」的帳號；{program} accounts 會列出清單",
    ),
    "bad_pack": (
        "{path} is not a whole pack ({reason}), so nothing was unpacked; make it again with {program} pack",
        "{path} 不是完整的打包檔（{reason}），因此未解開任何內容；請用 {program} pack 重新製作",
    ),
    "unsafe_pack": (
        "nothing was unpacked from {path}, since {name} is not something that its session could own",
        "未從 {path} 解開任何內容，因為 {name} 不可能屬於該工作階段",
    ),
    "no_transcript": (
        "nothing was unpacked from {path}, since it has no transcript of {id}; make it again with {program} pack",
        "未從 {path} 解開任何內容，因為其中沒有 {id} 的對話記錄；請用 {program} pack 重新製作",
    ),
    "unpack_failed": (
        "the unpacking did not finish: {path}: {reason}; nothing is lost, so put that right and try again",
        "解開未完成：{path}：{reason}；沒有遺失任何資料，請排除問題後再試",
    ),
    "added": ('Added "{title}" ({id}) in {folder}.', "已加入「{title}」（{id}），位於 {folder}。"),
    "replaced": (
        'Replaced "{title}" ({id}) with its continuation. The earlier one is in the Trash.',
        "已用後續版本取代「{title}」（{id}）。先前的版本在垃圾桶中。",
    ),
    "same": ('Skipped "{title}" ({id}): it is here already.', "已略過「{title}」（{id}）：這裡已經有了。"),
    "older": (
        'Skipped "{title}" ({id}): the one here has gone further.',
        "已略過「{title}」（{id}）：這裡的版本有更多後續內容。",
    ),
    "diverged": (
        'Refused "{title}": it has diverged, with other turns here than in the pack.'
        " To take the pack's, run {program} rm {id} and unpack again.",
        "已拒絕「{title}」：它已分歧，這裡與打包檔各有不同的回合。"
        "若要採用打包的版本，請執行 {program} rm {id} 後再解開一次。",
    ),
    "path_taken": (
        'Refused "{title}": another file is at {path}. Move that away and unpack again.',
        "已拒絕「{title}」：{path} 已有其他檔案。請將它移走後再解開一次。",
    ),
    "does_not_fit": (
        'Refused "{title}" ({id}): {agent} has another version of it, its parent or its fork here, and would lose'
        " turns. Delete that one in {agent}, or use another account.",
        "已拒絕「{title}」（{id}）：{agent} 在這裡有它、其來源或其分叉的另一個版本，會因此遺失回合。"
        "請在 {agent} 中刪除該版本，或改用另一個帳號。",
    ),
    "not_named": ('The name "{title}" was not kept: {why}', "未能保留名稱「{title}」：{why}"),
    "folder_missing": (
        "There is no {folder} here. If the project is elsewhere, run {program} mv with that path and the right one.",
        "這裡沒有 {folder}。若專案在別處，請以該路徑與正確的路徑執行 {program} mv。",
    ),
}
