"""Opening sessions in windows of their own."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "no_terminal": (
        "No terminal was found. Start tmux or install a terminal, or copy the command instead.",
        "找不到終端機。請啟動 tmux 或安裝終端機，或改為複製指令。",
    ),
    "terminal_gone": (
        "That terminal is not available now. Choose another, or copy the command instead.",
        "目前無法使用這個終端機。請改選其他終端機，或改為複製指令。",
    ),
    "cannot_start": (
        "{name} did not start: {reason}. Copy the command instead.",
        "無法啟動 {name}：{reason}。請改為複製指令。",
    ),
}
