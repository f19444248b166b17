"""What `sweep` runs inside a trial's own Python, around the user's script. The scripts in ../../entry start it."""
