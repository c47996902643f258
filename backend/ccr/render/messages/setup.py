"""`setup`: the rc files, the executables, and getting fzf and ripgrep."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Add ccr to your shells, and get fzf and ripgrep.\n\nPuts a marked block in the rc file of each shell that is"
        " installed. Running it again updates the block and keeps your choices.",
        "將 ccr 加入你的 shell，並取得 fzf 與 ripgrep。\n\n在每個已安裝 shell 的啟動檔中加入一段有標記的區塊。"
        "再次執行會更新區塊，並保留你先前的選擇。",
    ),
    "help_cmd": ("Give the shell function this name.", "指定 shell 函式的名稱。"),
    "help_tip": ("Print a one-line hint when a shell starts.", "在 shell 啟動時顯示一行小提醒。"),
    "help_no_rc": ("Leave the rc files alone.", "不更動啟動檔。"),
    "help_no_tools": ("Do not get fzf or ripgrep.", "不取得 fzf 與 ripgrep。"),
    "help_uninstall": ("Restore the rc files and remove the fetched tools.", "還原啟動檔，並移除先前取得的工具。"),
    "uninstall_alone": ("--uninstall takes no other option", "--uninstall 不能與其他選項併用"),
    "bad_name": (
        '"{name}" cannot name the function; use letters, digits, - and _, and no name that the shell or ccr needs',
        "「{name}」不能當作函式名稱；請使用英文字母、數字、- 與 _，並避開 shell 或 ccr 需要的名稱",
    ),
    "tip": (
        "Tip: {name} finds and resumes any Claude Code session.",
        "小提醒：{name} 可以找出並繼續任何 Claude Code 工作階段。",
    ),
    "next": (
        "Open a new terminal, then type {name} or press Ctrl-G. {name} doctor checks the set-up.",
        "請開啟新的終端機，然後輸入 {name} 或按 Ctrl-G。{name} doctor 可以檢查設定。",
    ),
    "linked": ("Linked {names} into {folder}", "已將 {names} 連結到 {folder}"),
    "not_linked": ("Did not link {name}, to leave {other} as it is", "未連結 {name}，以免影響 {other}"),
    "renamed": (
        "{other} is another program, so the shell function is named {name}",
        "{other} 是另一個程式，因此 shell 函式命名為 {name}",
    ),
    "choose_name": ("{name} setup --cmd NAME chooses another name.", "{name} setup --cmd NAME 可以改用其他名稱。"),
    "shadows": ("The shell function {name} hides {other}", "shell 函式 {name} 會蓋過 {other}"),
    "no_shell": (
        "Found none of bash, zsh and fish. ccr still works, but your shell will not stay in a session's folder",
        "找不到 bash、zsh 或 fish。ccr 仍可使用，但 shell 不會停留在工作階段的資料夾",
    ),
    "block_added": ("{shell}: added ccr's block to {path}", "{shell}：已將 ccr 區塊加入 {path}"),
    "block_created": ("{shell}: created {path} with ccr's block", "{shell}：已建立 {path} 並加入 ccr 區塊"),
    "block_updated": ("{shell}: updated ccr's block in {path}", "{shell}：已更新 {path} 中的 ccr 區塊"),
    "block_current": ("{shell}: {path} is up to date", "{shell}：{path} 已是最新"),
    "block_removed": ("{shell}: removed ccr's block from {path}", "{shell}：已從 {path} 移除 ccr 區塊"),
    "file_removed": ("{shell}: removed {path}, which setup had created", "{shell}：已移除先前由 setup 建立的 {path}"),
    "loaded_otherwise": (
        "{shell}: a plugin manager or a line of your own loads ccr, so {path} needs no block",
        "{shell}：外掛管理器或你自己的設定已載入 ccr，{path} 不需要區塊",
    ),
    "cannot_change": ("{shell}: cannot change {path}: {reason}", "{shell}：無法修改 {path}：{reason}"),
    "unpaired_marker": (
        'its "{start}" and "{end}" lines do not pair up; delete what is left of the block',
        "其中的「{start}」與「{end}」沒有成對；請刪除殘留的區塊",
    ),
    "add_by_hand": ("Add these lines to it yourself:\n{lines}", "請自行加入以下幾行：\n{lines}"),
    "remove_by_hand": (
        'Delete the lines from "{start}" to "{end}" yourself, if it has them.',
        "若其中有「{start}」到「{end}」這幾行，請自行刪除。",
    ),
    "tool": ("{tool} {version} at {path}", "{tool} {version}，位於 {path}"),
    "too_old": ("{tool} is older than {floor}", "{tool}，比 {floor} 舊"),
    "fetching": ("Getting {tool} from its makers' release…", "正在從官方發行版取得 {tool}…"),
    "fetched": ("Installed {tool}", "已安裝 {tool}"),
    "fetch_failed": ("That failed: {reason}", "失敗：{reason}"),
    "fetched_unfit": ("the program is too old, or does not run here", "程式太舊，或無法在這台電腦執行"),
    "no_release": ("ccr knows of no build for {machine}", "ccr 不知道適用於 {machine} 的版本"),
    "no_download": ("cannot download {address}: {reason}", "無法下載 {address}：{reason}"),
    "no_checksum": ("no checksum is published for {file}", "{file} 沒有公布的校驗碼"),
    "bad_checksum": ("{file} does not match its published checksum", "{file} 與公布的校驗碼不符"),
    "bad_archive": ("{file} does not hold the program {member}", "{file} 裡沒有程式 {member}"),
    "no_fzf": ("The picker needs fzf {floor} or later", "選擇器需要 fzf {floor} 以上的版本"),
    "get_fzf": (
        "Run setup again when online, or install it: brew install fzf, or see https://github.com/junegunn/fzf",
        "請在連上網路後再執行一次 setup，或自行安裝：brew install fzf，或參閱 https://github.com/junegunn/fzf",
    ),
    "no_ripgrep": ("No ripgrep: search works without it, but more slowly", "沒有 ripgrep：搜尋仍可使用，但比較慢"),
    "get_ripgrep": ("Your package manager has it as ripgrep.", "可用套件管理器安裝 ripgrep。"),
    "removed": ("Removed {path}", "已移除 {path}"),
    "brew_stays": (
        "An earlier setup installed {tool} with Homebrew, and it stays. To remove it:",
        "先前的 setup 透過 Homebrew 安裝了 {tool}，它仍會保留。若要移除：",
    ),
    "nothing_to_remove": ("Nothing that setup adds was found.", "沒有找到 setup 加入的任何東西。"),
    "cache_stays": ("The cache stays in {path}; it is safe to delete", "快取仍留在 {path}，可以放心刪除"),
    "program_stays": ("ccr itself is still installed. To remove it:", "ccr 本身仍在。若要移除："),
    "use_installer": (
        "Uninstall ccr-sessions with the tool that installed it (pipx, uv tool or pip).",
        "請用當初安裝的工具（pipx、uv tool 或 pip）解除安裝 ccr-sessions。",
    ),
}
