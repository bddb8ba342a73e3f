"""Running a protocol in parts, here or on Ray."""
