"""Drives a stock Firefox through WebDriver BiDi."""
