"""The workspace's disk: a folder in the function, kept in step with the archives stored for its scope."""
