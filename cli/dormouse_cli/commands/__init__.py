"""The commands, one module for each. They import what is heavy only when they run."""
