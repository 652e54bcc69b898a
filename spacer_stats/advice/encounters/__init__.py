"""Encounter tables: how much a party can take, and still have a wanted chance."""
