"""The dashboard: a local web page on the same catalog as the picker."""
