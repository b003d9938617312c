"""Reading and writing a turn's data in DynamoDB, S3 and SQS."""
