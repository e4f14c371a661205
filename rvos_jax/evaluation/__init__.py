"""Runs a method over a benchmark, and scores anyone's masks on one."""
