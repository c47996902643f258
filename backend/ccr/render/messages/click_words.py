"""What Click says by itself. The English must be exactly Click's, or that sentence stays in English."""

from ccr.render.messages import Messages

MESSAGES: Messages = {
    "usage": ("Usage:", "用法："),
    "options": ("Options", "選項"),
    "default": ("default: {default}", "預設：{default}"),
    "invalid": ("Invalid value for {param_hint}: {message}", "{param_hint} 的值無效：{message}"),
    "missing": ("Missing argument", "缺少引數"),
    "no_option": ("No such option {name!r}.", "沒有 {name!r} 這個選項。"),
    "suggestion": ("Did you mean {possibility}?", "你是指 {possibility} 嗎？"),
    "no_value": ("Option {name!r} does not take a value.", "選項 {name!r} 不接受值。"),
    "needs_value": ("Option {name!r} requires an argument.", "選項 {name!r} 需要一個值。"),
    "extra": ("Got unexpected extra argument ({args})", "多了不需要的引數（{args}）"),
    "choose": ("Choose from:\n\t{choices}", "請選擇：\n\t{choices}"),
    "not_a_choice": ("{value!r} is not {choice}.", "{value!r} 不是 {choice} 其中之一。"),
    "not_a_number": ("{value!r} is not a valid {number_type}.", "{value!r} 不是有效的數字。"),
    "out_of_range": ("{value} is not in the range {range}.", "{value} 不在範圍 {range} 內。"),
    "no_path": ("{name} {filename!r} does not exist.", "{filename!r} 不存在。"),
    "is_file": ("{name} {filename!r} is a file.", "{filename!r} 是檔案，不是資料夾。"),
    "is_folder": ("{name} {filename!r} is a directory.", "{filename!r} 是資料夾，不是檔案。"),
}
