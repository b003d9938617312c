"""What mail_send and mail_draft share: checking a mail, writing it, and handing it to the servers."""
