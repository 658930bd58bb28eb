"""The links that participants are given: one for each list and setting."""

from typing import Any
from urllib.parse import urlencode

import pandas as pd

_PROLIFIC = "&PROLIFIC_PID={{%PROLIFIC_PID%}}"
FOR_PROLIFIC = "prolific_link"


def links_to(design: dict[str, Any], base: str, hosted: bool) -> pd.DataFrame:
    """A row for each list and setting with its `link`, which ends in Prolific's placeholder if the site is hosted.

    The placeholder is invalid in an address unless Prolific fills it in, and JATOS then drops the list and the setting
    too. So a `link` to JATOS has no placeholder, and the column FOR_PROLIFIC holds the version that has one.
    """
    cells = [
        {"list": name} | ({"setting": setting} if setting else {})
        for name in design["lists"]
        for setting in design["settings"] or [""]
    ]
    joint = "&" if "?" in base else "?"
    links = pd.DataFrame(cell | {"link": f"{base}{joint}{urlencode(cell)}"} for cell in cells)
    if hosted:
        links[FOR_PROLIFIC if "/publix/" in base else "link"] = links["link"] + _PROLIFIC
    return links
