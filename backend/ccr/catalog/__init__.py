"""The one query layer: what the picker, the commands and the dashboard ask for sessions."""
