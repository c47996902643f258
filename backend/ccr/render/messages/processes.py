"""`ps`, and stopping a process."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "List servers and tools left running in sessions' folders.\n\nA process and its children are one row. Shells,"
        " agents and their MCP servers are left out.",
        "列出仍在工作階段資料夾中執行的伺服器與工具。\n\n一個程序與其子程序合為一列。不含 shell、代理及其 MCP 伺服器。",
    ),
    "help_stop": ("Stop that row's processes, after asking.", "詢問後停止該列的所有程序。"),
    "help_yes": ("With --stop, do not ask.", "搭配 --stop 時不詢問。"),
    "none": ("Nothing is running in any session's folder.", "各工作階段的資料夾中都沒有執行中的程序。"),
    "not_listed": (
        "process {pid} is not a server or tool in a session's folder; {program} ps lists those",
        "程序 {pid} 不是工作階段資料夾中的伺服器或工具；{program} ps 會列出這些程序",
    ),
    "stop_with_json": ("--stop prints no JSON; leave out --json", "--stop 不會輸出 JSON；請拿掉 --json"),
    "confirm": ("Stop {command} ({count:plural:process|processes})?", "要停止 {command}（{count} 個程序）嗎？"),
    "cannot_ask": (
        "there is no terminal to ask on; add -y to stop process {pid}",
        "沒有終端機可供詢問；加上 -y 即可停止程序 {pid}",
    ),
    "stopped": ("Stopped {command} (pid {pid}).", "已停止 {command}（pid {pid}）。"),
    "gone": (
        "process {pid} has already ended, so nothing was stopped; {program} ps shows what is left",
        "程序 {pid} 已經結束，因此沒有停止任何程序；{program} ps 會列出仍在執行的程序",
    ),
    "survived": (
        "process {pid} is still running; it may be waiting for a disk, or need sudo kill {pid}",
        "程序 {pid} 仍在執行；它可能正在等待磁碟，或需要使用 sudo kill {pid}",
    ),
}
