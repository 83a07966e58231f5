"""The command line, and the plugin for `xdsl-opt`."""
