"""The finders behind `text.blocks`, one module for each kind of block."""
