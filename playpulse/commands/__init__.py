"""One module for each command. The module's name is the command's."""
