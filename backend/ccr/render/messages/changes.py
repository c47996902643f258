"""Renaming, trashing, pruning and restoring."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help_yes": ("Do not ask.", "不詢問。"),
    "help_rename": (
        "Give a session a name that the agent shows too.\n\n"
        "SESSION is an id, its first 8 or more characters, or an exact title. Put -- before a TITLE starting with -.",
        "為工作階段命名，代理本身也會顯示這個名稱。\n\n"
        "SESSION 是 ID、ID 開頭至少 8 個字元，或完整標題。TITLE 以 - 開頭時，請在前面加上 --。",
    ),
    "help_rm": (
        "Move sessions to the Trash, with all their side files.\n\n"
        "SESSION is an id, its first 8 or more characters, or an exact title. {program} restore undoes it.",
        "將工作階段連同所有附屬檔案移到垃圾桶。\n\n"
        "SESSION 是 ID、ID 開頭至少 8 個字元，或完整標題。可用 {program} restore 還原。",
    ),
    "help_force": (
        "Go ahead where ccr cannot tell whether a session is running, as in a container.",
        "即使 ccr 無法判斷工作階段是否正在執行（例如在容器中），仍然繼續。",
    ),
    "help_prune": (
        "Trash old, empty, large or orphaned sessions.\n\nGive at least one condition; all of them must hold."
        " The sessions are listed first, hidden ones included, and those that are in use are skipped.",
        "將老舊、空白、過大或資料夾已不存在的工作階段移到垃圾桶。\n\n請至少指定一個條件，且所有條件都須成立。"
        "會先列出這些工作階段（包含隱藏的），使用中的則會略過。",
    ),
    "help_age": (
        "Last used longer ago than 90d, 12w, 6mo or 1y, say, or before a date.",
        "最後使用距今超過指定時間（如 90d、12w、6mo、1y），或早於指定日期。",
    ),
    "help_size": ("With a transcript larger than 50MB or 800kB, say.", "對話記錄大於指定大小，如 50MB、800kB。"),
    "help_empty": ("With no prompt, no reply and no tokens.", "沒有任何提示、回覆或 token。"),
    "help_missing": ("Whose folder is certainly gone.", "資料夾確定已不存在。"),
    "help_dry_run": ("Only list them.", "只列出，不變更。"),
    "help_restore": (
        "Put back the last deletion, or the one named.\n\nSESSION is the id, id prefix or title of a trashed session."
        " PATH is a deletion's ccr-… folder, in the Trash or anywhere else. Nothing is overwritten.",
        "還原上一次刪除，或指定的項目。\n\nSESSION 是已刪除工作階段的 ID、ID 開頭或標題。"
        "PATH 是該次刪除的 ccr-… 資料夾，可在垃圾桶或其他任何位置。不會覆寫任何檔案。",
    ),
    "help_list": ("List what can be restored.", "列出可還原的工作階段。"),
    "needs_yes": (
        "nothing was changed, since there is no terminal to ask on; add -y to go ahead",
        "沒有終端機可供詢問，因此未做任何變更；加上 -y 即可執行",
    ),
    "cancelled": ("Nothing was changed.", "未做任何變更。"),
    "renamed": ('Renamed "{old}" to "{title}".', "已將「{old}」重新命名為「{title}」。"),
    "blank_title": ("a title cannot be blank; give a few words", "標題不能空白；請輸入幾個字"),
    "long_title": ("that title is too long; use {limit:,} characters at most", "標題太長；最多 {limit:,} 個字元"),
    "rename_cli": (
        'only {agent} itself can rename "{title}"; resume it, and rename it there',
        "只有 {agent} 本身能重新命名「{title}」；請繼續該工作階段，再從裡面改名",
    ),
    "trash_cli": (
        '"{title}" cannot be trashed, since {agent} offers no way to put it back; delete it in {agent} instead',
        "「{title}」無法移到垃圾桶，因為 {agent} 沒有還原的方法；請改在 {agent} 中刪除",
    ),
    "twins": (
        "two accounts hold {id}; trash one account's sessions at a time, naming them as ACCOUNT:ID",
        "有兩個帳號都有 {id}；請以 ACCOUNT:ID 指定，一次只刪除一個帳號的工作階段",
    ),
    "rename_desktop": (
        '"{title}" is a Claude Desktop conversation; rename it in Desktop',
        "「{title}」是 Claude Desktop 的對話；請在 Desktop 中重新命名",
    ),
    "rename_expired": (
        '"{title}" has expired, so there is no transcript to rename',
        "「{title}」已過期，沒有對話記錄可以重新命名",
    ),
    "rename_archived": (
        '"{title}" is in the archive; resume it, which puts it back, and then rename it',
        "「{title}」在封存區中；請先繼續它以便放回，再重新命名",
    ),
    "rename_failed": (
        "cannot write the name to {path}: {reason}; put that right and try again",
        "無法將名稱寫入 {path}：{reason}；請排除問題後再試",
    ),
    "trash_desktop": (
        '"{title}" is a Claude Desktop conversation; delete it in Desktop',
        "「{title}」是 Claude Desktop 的對話；請在 Desktop 中刪除",
    ),
    "trash_expired": (
        '"{title}" has expired, so there is no transcript to trash',
        "「{title}」已過期，沒有對話記錄可以移到垃圾桶",
    ),
    "running": ('"{title}" is running; quit it first', "「{title}」正在執行；請先結束它"),
    "may_be_running": (
        '"{title}" may be running, perhaps in a container: ccr cannot check {path} from here.'
        " Quit it there, or if it is not running, use {program} rm --force {id}",
        "「{title}」可能正在執行（也許在容器中）：ccr 無法從這裡確認 {path}。"
        "請先在那裡結束它；若它並未執行，請使用 {program} rm --force {id}",
    ),
    "gone": (
        '"{title}" has just been moved or trashed; {program} list shows what there is now',
        "「{title}」剛被移動或刪除；{program} list 會列出目前的工作階段",
    ),
    "fork_needs_it": (
        'the fork "{fork}" ({fork_id}) cannot resume without "{title}"; trash both or neither',
        "分叉「{fork}」（{fork_id}）少了「{title}」就無法繼續；請一併刪除，或兩者都保留",
    ),
    "fork_loses_output": (
        'The fork "{fork}" ({fork_id}) will lose the tool output saved with "{title}". It can still be resumed.',
        "分叉「{fork}」（{fork_id}）會失去存放在「{title}」中的工具輸出，但仍可繼續。",
    ),
    "ask_trash": ("Move {count:plural:session} to the Trash?", "要將 {count:,} 個工作階段移到垃圾桶嗎？"),
    "trashed": (
        "Moved {count:plural:session} to the Trash. {program} restore undoes this.",
        "已將 {count:,} 個工作階段移到垃圾桶。可用 {program} restore 還原。",
    ),
    "no_trash": (
        "There is no usable Trash, so {count:plural:session} went to {folder} instead. {program} restore undoes this.",
        "沒有可用的垃圾桶，因此 {count:,} 個工作階段改放在 {folder}。可用 {program} restore 還原。",
    ),
    "trash_failed": (
        "nothing was trashed: {path}: {reason}; put that right and try again",
        "未刪除任何工作階段：{path}：{reason}；請排除問題後再試",
    ),
    "cache_stuck": (
        "nothing was trashed, since the text would stay in the cache: {reason}; delete {path} and try again",
        "未刪除任何工作階段，因為文字會留在快取中：{reason}；請刪除 {path} 後再試",
    ),
    "bad_age": (
        '--older-than takes a number and min, h, d, w, mo or y, such as 90d, or a past date, not "{value}"',
        "--older-than 需要數字加上 min、h、d、w、mo 或 y（例如 90d），或過去的日期，不接受「{value}」",
    ),
    "ambiguous_age": (
        '"{value}" could be minutes or months; write {number}min or {number}mo',
        "「{value}」可能是分鐘，也可能是月；請寫 {number}min 或 {number}mo",
    ),
    "bad_size": (
        '--larger-than takes a number and B, kB, MB or GB, such as 50MB, not "{value}"',
        "--larger-than 需要數字加上 B、kB、MB 或 GB（例如 50MB），不接受「{value}」",
    ),
    "no_criteria": (
        "say what to prune: --older-than 90d, --larger-than 50MB, --empty or --missing",
        "請指定要清理的條件：--older-than 90d、--larger-than 50MB、--empty 或 --missing",
    ),
    "skipped": ("Skipped: {reason}", "已略過：{reason}"),
    "may_exist": (
        "{count:plural:session} in {folder}, which may only be unmounted or unreadable."
        " If it is gone, prune with -p and that folder, and --older-than 0d in place of --missing",
        "{folder} 的 {count:,} 個工作階段，因為該資料夾可能只是未掛載或無法讀取。"
        "若它確實已不存在，請用 -p 指定該資料夾，並以 --older-than 0d 取代 --missing",
    ),
    "no_longer_match": (
        "Skipped: {count:plural:session} that stopped matching meanwhile.",
        "已略過：{count:,} 個在這段期間不再符合條件的工作階段。",
    ),
    "nothing_to_prune": ("Nothing to prune.", "沒有可清理的工作階段。"),
    "frees": (
        "{count:plural:session}; {size} is freed once the Trash is emptied.",
        "共 {count:,} 個工作階段；清空垃圾桶後可釋出 {size}。",
    ),
    "column_title": ("Title", "標題"),
    "column_deleted": ("Trashed", "刪除時間"),
    "restored": ('Restored "{title}".', "已還原「{title}」。"),
    "json_needs_list": ("--json goes with --list", "--json 須與 --list 一起使用"),
    "list_takes_nothing": ("--list takes no SESSION or PATH", "--list 不接受 SESSION 或 PATH"),
    "nothing_to_restore": (
        "nothing to restore; for a ccr-… folder that is not in the Trash, run {program} restore PATH",
        "沒有可還原的項目；若 ccr-… 資料夾不在垃圾桶中，請執行 {program} restore PATH",
    ),
    "not_in_trash": (
        'no trashed session matches "{reference}"; {program} restore --list shows them',
        "沒有符合「{reference}」的已刪除工作階段；{program} restore --list 會列出清單",
    ),
    "trash_closed": (
        "the system does not let ccr open the Trash; drag {name} out of it, then run {program} restore with its path",
        "系統不允許 ccr 開啟垃圾桶；請將 {name} 拖出垃圾桶，再執行 {program} restore 並指定它的路徑",
    ),
    "nothing_left": (
        "{name} has been restored already, or emptied from the Trash",
        "{name} 已經還原，或已從垃圾桶清除",
    ),
    "in_the_way": (
        '"{title}" was not restored, since a session with its id exists again: {path}\n'
        "To swap them, run {program} rm {id}, then {program} restore with this path: {folder}",
        "未還原「{title}」，因為已有相同 ID 的工作階段：{path}\n"
        "若要替換，請先執行 {program} rm {id}，再執行 {program} restore 並指定這個路徑：{folder}",
    ),
    "restore_failed": (
        "the restore did not finish: {path}: {reason}; nothing is lost, so put that right and try again",
        "還原未完成：{path}：{reason}；沒有遺失任何資料，請排除問題後再試",
    ),
    "bundle_read_only": (
        "files cannot be moved out of {path}; copy it to a folder of yours and restore that",
        "無法從 {path} 移出檔案；請先複製到你自己的資料夾，再還原該副本",
    ),
    "not_a_bundle": (
        "{path} is not a deletion of ccr's; give a ccr-… folder that holds a manifest.json",
        "{path} 不是 ccr 的刪除項目；請指定含有 manifest.json 的 ccr-… 資料夾",
    ),
    "bad_manifest": (
        "{path} is damaged ({reason}); the files beside it can be moved back by hand",
        "{path} 已損毀（{reason}）；旁邊的檔案可以手動移回",
    ),
    "unsafe_bundle": (
        "nothing was restored from {folder}, since {path} is not something that its session could own",
        "未從 {folder} 還原任何檔案，因為 {path} 不可能屬於該工作階段",
    ),
    "newer_format": ("{path} was written by a newer ccr; upgrade ccr", "{path} 是由較新版的 ccr 寫入的；請升級 ccr"),
}
