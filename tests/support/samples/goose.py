def adjust(home, answers):
    for one in answers.values():
        # Goose 1.34 records the input as one sum, without saying how much of it was cached.
        fresh, output, cached, _ = one["tokens"]
        one["tokens"] = [fresh + cached, output, 0, 0]
