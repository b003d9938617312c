"""Speech through a server with OpenAI's audio API, in place of Amazon Transcribe or Polly."""
