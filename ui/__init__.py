"""The app and the command line. Private: scripts use the `sortie` command."""
