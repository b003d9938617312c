"""Messages on their way in: inbox entries, the inbox, the chat history and the start of a job."""
