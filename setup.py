"""Builds in a new folder: setuptools would pack whatever an earlier build left in `build/`."""

from tempfile import TemporaryDirectory

from setuptools import setup

with TemporaryDirectory() as folder:
    setup(options={"build": {"build_base": folder}})
