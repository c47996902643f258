"""`demo`."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Try the picker on invented sessions.\n\nEvery key works, and none of your own sessions is read or changed."
        " Choosing a session shows the command that would have run. ARGS are those of {program} itself, as in"
        " {program} demo recap or {program} demo blame src/menu/filters.ts:2.",
        "用虛構的工作階段試用選擇器。\n\n所有按鍵都能使用，而且不會讀取或更動你自己的工作階段。"
        "選擇工作階段後，會顯示原本要執行的指令。ARGS 與 {program} 本身的參數相同，"
        "例如 {program} demo recap 或 {program} demo blame src/menu/filters.ts:2。",
    ),
    "would_run": (
        "This is the demo, so nothing was started. With a real session you would now be in {folder}, running:\n"
        "  {command}",
        "這是示範，所以沒有啟動任何程式。若是真正的工作階段，你現在會在 {folder} 執行：\n  {command}",
    ),
    "would_enter": (
        "This is the demo, so your shell has not moved. With a real session you would now be in {folder}.",
        "這是示範，所以 shell 沒有切換資料夾。若是真正的工作階段，你現在會在 {folder}。",
    ),
    "no_windows": (
        "this is the demo, so no window was opened; a real session would get one of its own",
        "這是示範，所以沒有開啟視窗；真正的工作階段會各自開在一個視窗中",
    ),
    "not_in_demo": (
        "{command} is not part of the demo; run {program} {command}",
        "示範不包含 {command}；請執行 {program} {command}",
    ),
    "cannot_run": (
        "the demo cannot run its stand-in agents from {folder}; set TMPDIR to another folder",
        "示範無法從 {folder} 執行替身代理；請將 TMPDIR 設為其他資料夾",
    ),
}
