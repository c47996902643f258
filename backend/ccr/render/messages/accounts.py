"""Accounts, and the config file that names them."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "List the agents' config folders that are in use, or add or remove one.",
        "列出使用中的代理設定資料夾，或新增、移除其中一個。",
    ),
    "help_add": ("List another config folder's sessions too.", "一併列出另一個設定資料夾的工作階段。"),
    "help_remove": (
        "Stop listing an account. Its sessions are left alone.",
        "不再列出某個帳號；它的工作階段不會更動。",
    ),
    "unknown_agent": (
        'agents in {path} has "{name}"; write "all", or a list of some of {agents}',
        '{path} 的 agents 含有「{name}」；請寫 "all"，或列出 {agents} 之中的幾個',
    ),
    "use_parent": (
        "an account's folder is what {variable} is set to; give {folder}",
        "帳號的資料夾是 {variable} 的值；請改用 {folder}",
    ),
    "help_agent": ("Whose folder it is. By default, Claude Code's.", "資料夾屬於哪個代理；預設為 Claude Code。"),
    "help_only_agent": ("Only that agent's folder.", "只移除該代理的資料夾。"),
    "column_account": ("Account", "帳號"),
    "column_agent": ("Agent", "代理"),
    "added": ("Added {name} to {path}.", "已將 {name} 加入 {path}。"),
    "removed": ("Removed {name}. Its sessions are as they were.", "已移除 {name}；它的工作階段沒有更動。"),
    "still_connected": (
        "`ccr setup --agents --uninstall` tries again.",
        "可用 `ccr setup --agents --uninstall` 再試一次。",
    ),
    "bad_name": (
        '"{name}" cannot name an account; use letters, digits, - and _, and not "default"',
        "「{name}」不能當作帳號名稱；請使用字母、數字、- 與 _，且不要用「default」",
    ),
    "bad_folder": (
        "the name of {folder} cannot be written in the config file; link to it under a plain name, and add that",
        "{folder} 的名稱無法寫入設定檔；請用一般的名稱建立連結，再加入該連結",
    ),
    "taken": (
        "{agent}'s account {name} is {folder} already; choose another name and folder, or remove it first",
        "{agent} 的帳號 {name} 已經是 {folder}；請換一個名稱與資料夾，或先移除它",
    ),
    "unknown": (
        'the config file has no such account as "{name}"; {program} accounts lists them',
        "設定檔中沒有「{name}」這個帳號；{program} accounts 可以列出所有帳號",
    ),
    "bad_config": (
        "cannot read {path}: {reason}; mend that file, or remove it",
        "無法讀取 {path}：{reason}；請修正或移除該檔案",
    ),
    "bad_name_in_config": (
        '{path} has an account named "{name}"; use letters, digits, - and _, and not "default"',
        "{path} 中有名為「{name}」的帳號；請使用字母、數字、- 與 _，且不要用「default」",
    ),
    "unlisted": ("{folder} looks like another {agent} account", "{folder} 看起來是另一個 {agent} 帳號"),
}
