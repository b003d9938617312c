"""The calls that `EveryToolCheck` makes. Each module has a `call_tools(check)` for one family of tools."""
