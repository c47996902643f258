"""`stats`."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Show tokens and estimated cost over time.\n\nHidden sessions count too. A pipe gets tabs between the key,"
        " input, output, cache read, cache write, cost and unpriced tokens.",
        "顯示各時期的 token 用量與估算費用。\n\n隱藏的工作階段也會計入。輸出到管線時，"
        "以 Tab 分隔項目、輸入、輸出、快取讀取、快取寫入、費用與未計價的 token 數。",
    ),
    "help_by": (
        "A row for each day (the default), week, month, project, model or session.",
        "依 day（預設）、week、month、project、model 或 session 分列。",
    ),
    "none": ("No tokens were used in that time or place.", "該期間或範圍內沒有使用任何 token。"),
    "unpriced": (
        "The total leaves out {tokens} tokens with no known price; --by model shows whose.",
        "合計不含 {tokens} 個價格未知的 token；--by model 可看出是哪些模型。",
    ),
    "total": ("Total", "合計"),
    "no_model": ("(no model)", "（無模型）"),
    "column_day": ("Day", "日期"),
    "column_week": ("Week of", "週起始日"),
    "column_month": ("Month", "月份"),
    "no_prices": (
        "genai-prices did not load (exit status {status}); try again, or install ccr again",
        "無法載入 genai-prices（結束狀態 {status}）；請再試一次，或重新安裝 ccr",
    ),
    "column_project": ("Project", "專案"),
    "column_model": ("Model", "模型"),
    "column_session": ("Session", "工作階段"),
    "column_input": ("Input", "輸入"),
    "column_output": ("Output", "輸出"),
    "column_cache_read": ("Cache read", "快取讀取"),
    "column_cache_write": ("Cache write", "快取寫入"),
}
