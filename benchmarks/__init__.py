"""Times ccr beside fast-resume and ccusage on generated sessions. Run `scripts/benchmark --help`."""
