"""The agent function, which runs turns.

`handler` is its entry point, `runner` lists the `stages` that the loop in `turn` runs, `policy` allows or refuses tool
calls, `adapters` talk to the services, `loop_tools` are the tools that run in here, and `admin` serves the CLI and the
dashboard.
"""
