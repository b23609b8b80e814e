"""The user's statistic: the data that it gets, how it is called, and how its value is read."""
