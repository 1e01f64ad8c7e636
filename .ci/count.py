"""Prints CI's last line from a folder of results, and fails if anything did.

A step that ran tests counts as their cases, and any other step as one check.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def count_step(status: Path) -> Counter[str]:
    counts = Counter(
        outcome(case)
        for report in status.with_suffix("").glob("*.junit.xml")
        for case in ElementTree.parse(report).iter("testcase")
        # meson lists each run of pytest as one more case, beside pytest's own report.
        if "pytest-" not in case.get("name", "")
    )
    if status.read_text().strip() != "0":
        counts["failed"] = max(counts["failed"], 1)
    return counts or Counter(passed=1)


total = sum(map(count_step, Path(sys.argv[1]).glob("*.status")), Counter[str]())
if total["skipped"]:
    print(f"{total['skipped']} skipped")
print(f"{total['passed']} passed, {total['failed']} failed")
sys.exit(total["failed"] > 0)
