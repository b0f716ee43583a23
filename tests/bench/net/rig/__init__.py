"""What the net, paths and cluster suites share. The last two reach it by a symbolic link."""
