"""The stages: one module for each kind of work that the loop can do. `runner` lists them in order."""
