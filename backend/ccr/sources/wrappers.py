"""The context that agents, editors and host apps wrap around what a person typed."""

_TAGS = (
    *("system-reminder", "system_reminder", "system_instruction", "system-instruction"),
    *("ide_opened_file", "ide_selection", "ide_diagnostics", "uploaded_files"),
)


def unwrapped(text: str) -> str:
    """Empty if nothing else is left."""
    if "</" in text:
        for tag in _TAGS:
            text = without_element(text, tag)
    return "" if text.isspace() else text


def without_element(text: str, tag: str) -> str:
    """Drop each element that opens a line. One in mid-sentence or in a code block is the user talking about the tag."""
    opening, closing = f"<{tag}>", f"</{tag}>"
    if opening not in text:
        return text
    *parts, rest = text.split(closing)
    kept, fences = [], 0
    for part in parts:
        before, found, _ = part.partition(opening)
        fences += before.count("```")
        is_injected = found and not before.rpartition("\n")[2].strip() and not fences % 2
        kept.append(before if is_injected else part + closing)
    return ("".join(kept) + rest).strip()


def element(text: str, tag: str) -> str:
    """What the first such element holds."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
