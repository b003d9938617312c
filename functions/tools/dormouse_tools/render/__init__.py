"""Pictures and pages: drawn by Chromium, with no network.

Tools that turn HTML or LaTeX into a picture, or publish HTML at a link.
"""
