"""Reading a session: `view`, `tree`, `copy` and `export`."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help_view": (
        "Read a session without resuming it.\n\nShows the last 5 turns in the pager. A turn is a prompt and everything"
        " up to the next one. A pipe gets plain text.",
        "閱讀工作階段，而不繼續它。\n\n在分頁器中顯示最後 5 個回合。一個回合是一則提示，加上下一則提示之前的所有內容。"
        "輸出到管線時為純文字。",
    ),
    "help_tree": (
        "Show a session's rewinds, compactions and subagents.\n\n● marks the turns that a resume continues, and ○ those"
        " that were rewound.",
        "顯示工作階段的回溯、壓縮與子代理。\n\n● 是繼續時會沿用的回合，○ 是已回溯的回合。",
    ),
    "help_copy": (
        "Copy the last reply, or chosen turns, to the clipboard.\n\nTurns are copied as Markdown. Over SSH the text"
        " goes through the terminal.",
        "將最後一則回覆或選定的回合複製到剪貼簿。\n\n回合會以 Markdown 格式複製。透過 SSH 時，文字會經由終端機傳送。",
    ),
    "help_export": (
        "Write a session as Markdown, JSON or one HTML page.\n\nEvery turn is exported unless you choose some.",
        "將工作階段匯出為 Markdown、JSON 或單一 HTML 網頁。\n\n未指定回合時會匯出全部。",
    ),
    "help_last": ("The last N turns.", "最後 N 個回合。"),
    "help_range": (
        "Turns by number: 5, 3-7, 3- to the end, or -3--1 counting back.",
        "依編號選擇回合：5、3-7、3-（到最後），或倒數的 -3--1。",
    ),
    "help_all": ("Every turn.", "所有回合。"),
    "help_branch": ("The branch that has this number in tree.", "在 tree 中為此編號的分支。"),
    "help_no_stitch": ("Leave out what came before the last compaction.", "不含最後一次壓縮之前的內容。"),
    "help_summaries": ("Include each compaction's summary.", "包含每次壓縮的摘要。"),
    "help_tools": ("Include each tool call's input and output.", "包含每次工具呼叫的輸入與輸出。"),
    "help_timestamps": ("Include each prompt's time.", "包含每則提示的時間。"),
    "help_truncate": ("Cut each message to LEN characters.", "將每則訊息截短為 LEN 個字元。"),
    "help_find": (
        "Open at the passage that best matches a search. A pipe gets that turn.",
        "從最符合搜尋的段落開啟；輸出到管線時只印出該回合。",
    ),
    "help_mask": ("Hide keys, tokens and passwords.", "遮蔽金鑰、權杖與密碼。"),
    "help_no_mask": (
        "Keep keys, tokens and passwords, which are otherwise hidden.",
        "保留金鑰、權杖與密碼（預設會遮蔽）。",
    ),
    "first_mask": (
        "Looking for secrets. The first time can take a few seconds.",
        "正在尋找機密。第一次可能需要幾秒鐘。",
    ),
    "masked": ("Masked {count:plural:secret}; --no-mask keeps them.", "已遮蔽 {count} 項機密；--no-mask 可保留。"),
    "images": ("[{count:plural:image} attached]", "［附有 {count} 張圖片］"),
    "more_lines": ("… {count:plural:more line}", "… 還有 {count} 行"),
    "help_raw": ("Plain text: no rendering, colour or pager.", "純文字：不排版、不上色、不使用分頁器。"),
    "help_format": ("By default the file's extension, or else md.", "預設依副檔名決定，否則為 md。"),
    "help_output": ("Write to this file, readable only by you.", "寫入此檔案，且只有你能讀取。"),
    "one_selection": ("give only one of -n, -r, --all and --find", "-n、-r、--all 與 --find 只能擇一使用"),
    "bad_range": (
        '"{value}" is not a range of turns; write 5, 3-7, 3- or -3--1, the earlier turn first',
        "「{value}」不是有效的回合範圍；請寫成 5、3-7、3- 或 -3--1，較早的回合在前",
    ),
    "no_such_turns": (
        "no turn is in that range; choose from {first} to {last}",
        "該範圍內沒有回合；請在 {first} 到 {last} 之間選擇",
    ),
    "no_branch": (
        "there is no branch {number}: this session has {count:plural:branch|branches}; {program} tree shows them",
        "沒有分支 {number}：這個工作階段共有 {count} 個分支；{program} tree 會列出它們",
    ),
    "no_terminal": (
        "there is no terminal to read on; run {program} view {id}",
        "沒有可供閱讀的終端機；請執行 {program} view {id}",
    ),
    "nothing_to_copy": (
        "this session has no reply to copy; {program} view {id} shows what it has",
        "這個工作階段沒有可複製的回覆；{program} view {id} 會顯示它的內容",
    ),
    "no_clipboard": (
        "there is no clipboard here; install wl-clipboard or xclip, or print the text with {program} view {id} --raw",
        "這裡沒有剪貼簿；請安裝 wl-clipboard 或 xclip，或用 {program} view {id} --raw 印出文字",
    ),
    "not_over_transcript": (
        "{path} is an agent's file or is named like a transcript; export to another name",
        "{path} 是代理的檔案，或檔名與對話記錄相似；請改用其他檔名匯出",
    ),
    "cannot_write": (
        "cannot write {path}: {reason}; give -o another file",
        "無法寫入 {path}：{reason}；請用 -o 指定其他檔案",
    ),
    "copied_reply": ("Copied the last reply ({size:plural:character}).", "已複製最後一則回覆（{size:,} 個字元）。"),
    "copied_turns": (
        "Copied {count:plural:turn} ({size:plural:character}).",
        "已複製 {count:,} 個回合（{size:,} 個字元）。",
    ),
    "exported": ("Wrote {count:plural:turn} to {path}.", "已將 {count:,} 個回合寫入 {path}。"),
    "press_enter": ("Press Enter to go back.", "按 Enter 返回。"),
    "expired": (
        "This session has expired: only its prompts are left.",
        "這個工作階段已過期：只剩下提示。",
    ),
    "rewound_branch": (
        "This is branch {number}, which was rewound: a resume does not continue it.",
        "這是已回溯的分支 {number}：繼續工作階段時不會沿用它。",
    ),
    "no_turns": ("This session has no prompts.", "這個工作階段沒有任何提示。"),
    "none_since_compaction": ("There are no prompts after the last compaction.", "最後一次壓縮之後沒有任何提示。"),
    "one_turn": ("Turn {first} of {total}.", "第 {first} 回合，共 {total} 個回合。"),
    "some_turns": ("Turns {first}–{last} of {total}.", "第 {first}–{last} 回合，共 {total} 個回合。"),
    "compacted": ("conversation compacted", "對話已壓縮"),
    "subagent": ("subagent: {description} ({count:plural:reply|replies})", "子代理：{description}（{count} 則回覆）"),
    "active_end": ("branch {number}, active", "分支 {number}，使用中"),
    "rewound_end": ("branch {number}, rewound", "分支 {number}，已回溯"),
    "tree_hint": ("Read one with {program} view {id} --branch N.", "可用 {program} view {id} --branch N 閱讀分支。"),
    "you": ("You", "你"),
    "input": ("input", "輸入"),
    "output": ("output", "輸出"),
    "failed": ("failed", "失敗"),
    "contents": ("Turns", "回合"),
}
