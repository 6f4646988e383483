"""The subcommands of `landmark`, one module each."""
