"""Turns YAML files and key=value arguments into frozen, validated experiments."""
