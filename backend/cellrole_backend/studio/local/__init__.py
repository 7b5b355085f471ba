"""Runs a Label Studio of our own on this machine."""
