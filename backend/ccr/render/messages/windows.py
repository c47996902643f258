"""Opening sessions in windows of their own."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help_reopen": (
        "Open sessions, each in its own tmux window or terminal.\n\nWith no SESSION, it offers those of any agent that"
        " were open at the last crash or reboot.",
        "把每個工作階段開在各自的 tmux 視窗或終端機中。\n\n沒有 SESSION 時，會列出上次當機或重新開機時仍開著的工作階段"
        "（所有代理）。",
    ),
    "help_yes": ("Open them all without asking.", "不詢問，全部開啟。"),
    "help_dry_run": ("Only list them. So does --json.", "只列出，不開啟。--json 也是如此。"),
    "help_terminal": ("Use this terminal, and not the one that you are in.", "改用這個終端機，而非目前所在的終端機。"),
    "none_interrupted": (
        "No session is waiting to be reopened after a crash or reboot. Name some, or mark them with Tab in {program}.",
        "沒有因當機或重新開機而中斷的工作階段。請指定工作階段，或在 {program} 中用 Tab 標記。",
    ),
    "interrupted": ("These were open at the last crash or reboot:", "上次當機或重新開機時，這些工作階段仍開著："),
    "which": (
        "Reopen {count:plural:session}? [Y/n, or some of the numbers]",
        "要重新開啟 {count} 個工作階段嗎？[Y/n，或輸入其中幾個編號]",
    ),
    "needs_yes": ("there is no terminal to ask in; add -y to open them", "沒有終端機可供詢問；加上 -y 即可開啟"),
    "open_marked": ("Open {count} sessions, each in its own window?", "要把 {count} 個工作階段各自開在新視窗嗎？"),
    "open_others": ("Open the others all the same?", "仍要開啟其他工作階段嗎？"),
    "opened": ("opened in {terminal}", "已在 {terminal} 開啟"),
    "running": ("already running", "已在執行中"),
    "running_in": ("already running in tmux, in {pane}", "已在 tmux 的 {pane} 執行中"),
    "some_failed": ("{count:plural:session} did not open", "有 {count} 個工作階段未能開啟"),
    "unknown_terminal": (
        "there is no terminal {name} here; give --terminal one of: {found}",
        "這裡沒有名為 {name} 的終端機；--terminal 可用的有：{found}",
    ),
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
    "not_found": (
        "{command} did not start: your shell in {terminal} has no such command. Install it, or add it to PATH.",
        "{command} 未啟動：{terminal} 中的 shell 找不到這個指令。請先安裝，或把它加入 PATH。",
    ),
    "agent_failed": (
        "{command} ended at once, with status {status}. Its window in {terminal} says why.",
        "{command} 一啟動就結束了，狀態碼為 {status}。原因請看 {terminal} 中的視窗。",
    ),
    "never_ran": (
        "{command} did not start: in {terminal}, a start-up file ended your shell or replaced it, as exec zsh in"
        " ~/.bash_profile does. Change your login shell with chsh instead, or paste the command there.",
        "{command} 未啟動：在 {terminal} 中，啟動檔結束或取代了你的 shell（例如 ~/.bash_profile 中的 exec zsh）。"
        "請改用 chsh 更換登入 shell，或把指令貼到那裡。",
    ),
    "no_sign": (
        "{command} has not started in {terminal}. Look there for a question that waits for an answer.",
        "{command} 尚未在 {terminal} 啟動。請查看那裡是否有問題等待回答。",
    ),
    "forgotten": (
        "The dashboard has restarted, and cannot tell whether the agent started. Look in the terminal.",
        "儀表板已重新啟動，無法得知代理是否啟動。請查看終端機。",
    ),
    "cannot_switch": (
        "tmux did not switch to {pane}; it may have just closed",
        "tmux 未切換到 {pane}；它可能剛被關閉",
    ),
    "detached": ("{terminal}, detached", "{terminal}，未連接"),
    "attach": (
        "Nobody is attached to that session. To see it: {command}",
        "該 tmux 工作階段目前未連接。查看方式：{command}",
    ),
}
