"""The commands, by subject. Each imports what is heavy only when it runs, to keep help quick."""
