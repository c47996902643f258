"""Opening the picker or a session from the command line."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help_pick": (
        "Find a session and resume it in its folder.\n\nWith no command, this opens the picker. A DIR limits it to that"
        " folder, a SESSION_ID resumes at once, and any other words are the query. Press ? there for every key.",
        "找到工作階段，並在它的資料夾中繼續。\n\n沒有指令時會開啟選擇器。DIR 會限定資料夾，SESSION_ID 會直接繼續，"
        "其他文字則當作查詢。在選擇器中按 ? 可查看所有按鍵。",
    ),
    "help_resume": (
        "Resume a session without the picker.\n\nSESSION is an id, a unique prefix, an exact title, or a number from"
        " the list. Left out, it is the newest. What follows -- goes to the agent.",
        "不經選擇器直接繼續工作階段。\n\nSESSION 可以是 ID、唯一的前綴、完整標題或清單中的編號。省略時為最新的一個。"
        "-- 之後的參數會交給代理。",
    ),
    "help_init": (
        "Print the shell code for bash, zsh or fish.\n\nsetup adds it to your rc files in a way that starts no Python.",
        "印出 bash、zsh 或 fish 的 shell 程式碼。\n\nsetup 會把它加進 rc 檔，而且啟動 shell 時不需執行 Python。",
    ),
    "help_cmd": ("Give the function another name.", "替函式取另一個名稱。"),
    "help_last": ("Resume the newest session.", "繼續最新的工作階段。"),
    "help_nth": ("Resume the session with that number in the list.", "繼續清單中該編號的工作階段。"),
    "help_fork": ("Resume as a fork.", "以分叉繼續。"),
    "help_remote": ("Resume with Remote Control.", "以 Remote Control 繼續。"),
    "help_print": ("Print the command instead of running it.", "只印出指令，不執行。"),
    "help_copy": ("Print the command, and copy it.", "印出指令並複製。"),
    "help_yolo": ("Skip permission prompts.", "略過權限確認。"),
    "help_in": ("Resume in that folder.", "在該資料夾中繼續。"),
    "help_cd": ("Only change to the session's folder.", "只切換到工作階段的資料夾。"),
    "help_new": ("Start a new session in its folder.", "在它的資料夾中開始新的工作階段。"),
    "help_json": ("Print the sessions as JSON, as list does.", "以 JSON 印出工作階段，與 list 相同。"),
    "help_lang": ("Speak English or 繁體中文.", "使用 English 或繁體中文。"),
    "help_version": ("Show the version.", "顯示版本。"),
    "commands": ("Commands", "指令"),
    "only_one": ("give only one of {choices}", "{choices} 只能擇一"),
    "gone": ("This session's folder is gone: {folder}", "這個工作階段的資料夾已不存在：{folder}"),
    "later_folder": (
        "{gone} is gone, so this session resumes in {folder}, where it also ran.",
        "{gone} 已不存在，因此改在這個工作階段也用過的 {folder} 繼續。",
    ),
    "gone_no_terminal": (
        "this session's folder is gone: {folder}; say where to resume with --in DIR",
        "這個工作階段的資料夾已不存在：{folder}；請用 --in DIR 指定要在哪裡繼續",
    ),
    "choice_repository": ("its repository", "它的儲存庫"),
    "choice_namesake": ("a project of the same name", "同名的專案"),
    "choice_here": ("here", "目前的資料夾"),
    "which_folder": (
        "Where should it resume? A number, a path, or Enter to cancel:",
        "要在哪裡繼續？請輸入編號或路徑，或按 Enter 取消：",
    ),
    "not_a_folder": ("{folder} is not a folder.", "{folder} 不是資料夾。"),
    "running": ('"{title}" is already running elsewhere.', "「{title}」已在別處執行中。"),
    "running_in": ('"{title}" is already running in tmux, in {pane}.', "「{title}」已在 tmux 的 {pane} 執行中。"),
    "go_there": (
        "Go there? [Y/n, f for a fork, or r to resume it all the same]",
        "要切換過去嗎？[Y/n，輸入 f 開啟分叉，或輸入 r 仍在這裡繼續]",
    ),
    "fork_instead": (
        "Open a fork of it? [Y/n, or r to resume it all the same]",
        "要開啟它的分叉嗎？[Y/n，或輸入 r 仍然繼續原本的]",
    ),
    "running_no_terminal": (
        '"{title}" is already running elsewhere; add --fork to open a copy',
        "「{title}」已在別處執行中；加上 --fork 可開啟複本",
    ),
    "sticky": (
        "{agent} remembers skipped permissions: later resumes of this session will skip them too.",
        "{agent} 會記住略過權限確認：之後繼續這個工作階段時也會略過。",
    ),
    "skip_anyway": ("Skip them all the same?", "仍要略過嗎？"),
    "sticky_no_terminal": (
        "{agent} remembers skipped permissions for good, so --yolo asks first; run it in a terminal, or use --print",
        "{agent} 會永久記住略過權限確認，因此 --yolo 需要先確認；請在終端機中執行，或改用 --print",
    ),
    "copied": ("Copied to the clipboard.", "已複製到剪貼簿。"),
    "not_copied": ("There is no clipboard here, so it was not copied.", "這裡沒有剪貼簿，因此未複製。"),
    "no_agent": (
        "{command} is not on PATH; install it, or use --print",
        "PATH 中找不到 {command}；請先安裝，或改用 --print",
    ),
    "no_function": (
        "Only the shell function can change your shell's folder; {program} setup adds it.",
        "只有 shell 函式能切換你的 shell 所在的資料夾；{program} setup 可以加入它。",
    ),
}
