"""What the tests share: real servers, and stand-ins at the edges."""
