"""Ablations of the method's steps. The steps themselves do not depend on this package."""
