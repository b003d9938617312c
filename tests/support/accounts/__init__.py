"""Mail and calendar servers on loopback with TLS, and accounts on them."""
