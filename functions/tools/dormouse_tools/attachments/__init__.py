"""Files and pictures.

Tools that read a file of the chat, or inspect a picture.
"""
