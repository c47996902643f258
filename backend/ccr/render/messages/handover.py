"""Continuing a conversation in another agent."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help_with": (
        "Continue it in claude or codex, as a new session there, with secrets masked.",
        "改在 claude 或 codex 中以新的工作階段繼續，機密資料會被遮蔽。",
    ),
    "no_receiver": (
        "a conversation cannot be continued with {name}; give --with one of: {choices}",
        "無法改用 {name} 繼續對話；--with 可用的有：{choices}",
    ),
    "not_installed": (
        "{agent} is not installed: {command} is not on PATH, and has never run here; install it first",
        "尚未安裝 {agent}：PATH 中找不到 {command}，它也不曾在這裡執行；請先安裝",
    ),
    "empty": (
        "session {id} has no conversation to carry; use --new to start one in its folder",
        "工作階段 {id} 沒有可帶走的對話；請用 --new 在它的資料夾中開始新的工作階段",
    ),
    "continue_in": ("continue in {agent}", "改在 {agent} 繼續"),
    "carried": (
        "Carried {turns:plural:turn} to {agent}, as the new session {id}. The original is untouched.",
        "已把 {turns} 個回合帶到 {agent}，成為新的工作階段 {id}。原本的工作階段不受影響。",
    ),
    "summarised": (
        "{count:plural:earlier turn} went as the last compaction's summary.",
        "更早的 {count} 個回合以最後一次壓縮的摘要帶過去。",
    ),
    "secrets": ("Masked {count:plural:secret}.", "已遮蔽 {count} 項機密資料。"),
    "left_out": ("Left out: {parts}.", "未帶過去：{parts}。"),
    "separator": ("; ", "；"),
    "dropped": ("{count:plural:older turn}, for lack of room", "容納不下的 {count} 個較早回合"),
    "turn_cut": ("the first steps of the oldest turn that was carried", "最早那個回合的前幾個步驟"),
    "texts_cut": ("part of {count:plural:long message}", "{count} 則過長訊息的一部分"),
    "bare_calls": ("the input and output of {count:plural:older tool call}", "{count} 個較早工具呼叫的輸入與輸出"),
    "always": (
        "any thinking, images, rewound turns and subagents' own steps, and the middle of long tool output",
        "思考過程、圖片、已倒回的回合、子代理自己的步驟，以及過長工具輸出的中段",
    ),
}
