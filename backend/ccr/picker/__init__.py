"""Answers one open picker. `shell/picker.sh` runs fzf, and this process holds everything that fzf shows."""
