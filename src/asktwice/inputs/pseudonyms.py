"""Stand-ins for participants' ids, which must not reach a report."""

import hashlib

PARTICIPANTS = "Your participants"  # The group of the people in a user's own files.


def pseudonym(participant: str) -> str:
    """A name such as "P-3fa2c91b07" that is the same for one id in every file, whatever its case.

    It is a hash with no secret, so whoever holds the list of ids can tell who is who, and nobody else can
    unless the ids are guessable (1, 2, 3, or names).
    """
    text = " ".join(participant.casefold().split())
    return "P-" + hashlib.sha256(f"asktwice participant|{text}".encode()).hexdigest()[:10]
