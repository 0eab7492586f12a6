"""The ledger on Hyperledger Sawtooth: a REST client and a transaction processor."""
