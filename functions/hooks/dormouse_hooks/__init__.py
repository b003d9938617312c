"""The hooks function: runs the owner's hooks. Its IAM role can write logs and nothing else."""
