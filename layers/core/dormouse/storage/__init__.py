"""Access to the stack's DynamoDB tables and S3 bucket."""
