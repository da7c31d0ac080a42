"""Turns a site's navigation into sections in reading order. No I/O.

`evidence` gathers menus, `claims` weighs the groups that they suggest, `placement` builds the tree
in a `forest`, and `sections` shapes its top level.
"""
