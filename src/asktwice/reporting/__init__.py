"""The report on a user's runs and files: `report.ipynb`, and what its cells call."""
