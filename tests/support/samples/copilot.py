def adjust(home, answers):
    """A rewind cuts the turn out of the file, and its usage with it."""
    for answer in answers.values():
        if erased := answer.get("other_tokens", {}).get("rewound_and_erased"):
            lost = [erased["input"] - erased["cache_read"], erased["output"], erased["cache_read"], 0]
            answer["tokens"] = [count - less for count, less in zip(answer["tokens"], lost, strict=True)]
            answer["rewound"] = []
