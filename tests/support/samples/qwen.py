def adjust(home, answers):
    """Qwen Code records no request for a prompt suggestion, so those tokens cannot be counted."""
    for one in answers.values():
        if lost := one.get("other_tokens", {}).get("suggestions_not_recorded"):
            counts = lost["input"] - lost["cache_read"], lost["output"], lost["cache_read"], 0
            one["tokens"] = [total - count for total, count in zip(one["tokens"], counts, strict=True)]
