"""How the shipped models are made: their data, their labels and their stages."""
