"""What the people of one deployment share: their names, invitations, lists, and messages to one another."""
