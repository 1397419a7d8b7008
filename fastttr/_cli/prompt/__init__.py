"""The interactive advisor behind `fastttr advise`."""
