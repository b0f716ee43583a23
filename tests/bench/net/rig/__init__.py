"""What the suites share. Those other than net reach it by a symbolic link."""
