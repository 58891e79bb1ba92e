"""Models of sound change from donor segments to recipient segments."""
