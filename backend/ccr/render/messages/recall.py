"""`mcp` and `setup --agents`."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Serve past sessions to an agent, as a read-only MCP server on stdio.\n\nsetup --agents registers it. With a"
        " tool's name, it prints what an agent would get.",
        "以唯讀的 MCP 伺服器（stdio）把過去的工作階段提供給代理程式。\n\n"
        "setup --agents 會替你註冊。加上工具名稱，則印出代理程式會收到的內容。",
    ),
    "help_all_accounts": (
        "Show every account's sessions, not only the agent's own.",
        "顯示所有帳號的工作階段，不限於代理程式自己的帳號。",
    ),
    "help_search": ("Find sessions, with their best passages.", "尋找工作階段，並附上最相關的段落。"),
    "help_read": ("Read some turns of a session.", "閱讀工作階段的幾個回合。"),
    "help_blame": ("Find the sessions that wrote some code.", "找出寫下某段程式碼的工作階段。"),
    "help_recap": ("Sum up a period.", "整理一段期間。"),
    "help_page": ("That page of a long answer.", "長篇回答的第幾頁。"),
    "no_such_page": ("the answer has {count:plural:page}; ask for one of them", "回答共有 {count} 頁；請指定其中一頁"),
    "help_agents": (
        "Only give Claude Code and Codex a skill and an MCP server for past sessions.",
        "只為 Claude Code 與 Codex 加入查詢過去工作階段的技能與 MCP 伺服器。",
    ),
    "agents_alone": (
        "--agents does not go with --cmd or --tip; run setup again for those",
        "--agents 不能與 --cmd 或 --tip 並用；請另外執行 setup",
    ),
    "no_agent": (
        "Neither claude nor codex is on PATH. Install one, and run this again.",
        "PATH 中沒有 claude 或 codex。請先安裝，再執行一次。",
    ),
    "added": ("{agent} has ccr's server and skill, in {path}", "已在 {path} 為 {agent} 加入 ccr 的伺服器與技能"),
    "removed": ("Took ccr's server and skill from {agent}, in {path}", "已從 {path} 移除 {agent} 的 ccr 伺服器與技能"),
    "taken": (
        "{agent} already has another skill or server named ccr, in {path}; rename that, and run this again",
        "{agent} 在 {path} 已有另一個名為 ccr 的技能或伺服器；請先將它改名，再執行一次",
    ),
    "refused": ("its mcp command failed: {reason}", "其 mcp 指令失敗：{reason}"),
    "failed": ("Could not change {agent} in {path}: {reason}", "無法變更 {path} 的 {agent}：{reason}"),
}
