"""Finds the changes that let a suite pass more easily than before."""
