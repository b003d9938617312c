"""The local sandbox, which keeps the workspace's commands away from the rest of this computer."""
