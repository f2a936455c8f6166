"""The commands. Each module imports heavy things inside its functions, to keep `--help` quick."""
