"""What the owner inspects: the audit record, logs, queues and problems found."""
