"""The local stack's stand-ins for AWS: moto, and the parts that moto lacks."""
