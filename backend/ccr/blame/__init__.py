"""From lines of code to the edits that wrote them."""
