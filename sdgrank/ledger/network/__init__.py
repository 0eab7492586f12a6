"""Founding and operating a network: node folders, the genesis block, and who may write."""
