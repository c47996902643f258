"""Ranking by meaning."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "help": (
        "Rank by meaning too, with a small local model.\n\nIt finds a session that you describe in other words."
        " It needs the extra ccr-sessions[meaning].",
        "用小型本機模型，一併依語意排序。\n\n即使用不同的詞描述，也能找到工作階段。"
        "需要額外套件 ccr-sessions[meaning]。",
    ),
    "help_on": ("Download the model, and read every session with it.", "下載模型，並用它讀取所有工作階段。"),
    "help_off": ("Rank by words alone, and remove what was stored.", "只依字詞排序，並移除已儲存的資料。"),
    "help_status": ("Say whether it is on, and how many sessions it covers.", "顯示是否開啟，以及涵蓋多少工作階段。"),
    "help_model": (
        "Another ONNX model, by its name on Hugging Face or its folder.",
        "改用其他 ONNX 模型：Hugging Face 上的名稱，或資料夾。",
    ),
    "will_download": (
        "This downloads the model {name} ({size}) from Hugging Face into {folder}. Nothing of yours is sent.",
        "這會從 Hugging Face 下載模型 {name}（{size}）到 {folder}，不會送出你的任何資料。",
    ),
    "default_size": ("24 MB", "24 MB"),
    "unknown_size": ("often 20 to 500 MB", "通常為 20 到 500 MB"),
    "ask": ("Download it?", "要下載嗎？"),
    "progress": ("Reading sessions for their meaning: {done:,} of {total:,}", "正在讀取語意：{done:,} / {total:,}"),
    "is_on": (
        "Ranking by meaning is on, with {name}. It covers {done:,} of {total:plural:session}.",
        "語意排序已開啟，使用 {name}，涵蓋 {done:,} / {total:,} 個工作階段。",
    ),
    "is_off": (
        "Ranking by meaning is off; {program} meaning on turns it on.",
        "語意排序未開啟；{program} meaning on 可開啟。",
    ),
    "turned_off": (
        "Ranking by meaning is off. Its vectors and downloads are removed.",
        "語意排序已關閉，向量與下載的檔案都已移除。",
    ),
    "no_extra": (
        "ranking by meaning needs {module}; run ./install.sh --meaning, or install ccr-sessions[meaning]",
        "語意排序需要 {module}；請執行 ./install.sh --meaning，或安裝 ccr-sessions[meaning]",
    ),
    "unusable": (
        "the model in {folder} cannot be used ({reason}), so ranking is by words alone;"
        " {program} meaning on downloads it again, and --model takes a folder with model.onnx and tokenizer.json",
        "無法使用 {folder} 中的模型（{reason}），因此只依字詞排序；{program} meaning on 會重新下載，"
        "--model 也可指定含有 model.onnx 與 tokenizer.json 的資料夾",
    ),
    "not_downloaded": (
        "could not download {name} ({reason}); check the name and your network, or give --model a folder",
        "無法下載 {name}（{reason}）；請檢查名稱與網路，或用 --model 指定資料夾",
    ),
    "no_onnx": (
        "{name} has no model.onnx and tokenizer.json; choose an ONNX build of it",
        "{name} 沒有 model.onnx 與 tokenizer.json；請改用它的 ONNX 版本",
    ),
}
