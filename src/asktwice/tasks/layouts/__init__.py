"""Readers for users' tables of trials, judgements, matrices and participants, which the tasks' `Layout`s call."""
