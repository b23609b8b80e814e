"""Fitted models. Each family is a subpackage, so that using one does not load the others."""
