"""Estimates at API prices, from genai-prices. Its rates are stored, so it is imported only for a model not seen yet."""
