"""The DVC stages: thin tasks that read files, call the library and write files."""
