"""Checks that a trace's slices nest, as Perfetto requires, and prints how many events of each category it has."""

import json
import sys
from collections import Counter, defaultdict

with open(sys.argv[1]) as file:
    events = json.load(file)["traceEvents"]
open_until = defaultdict(list)
for event in (each for each in events if each["ph"] == "X"):
    ends = open_until[event["pid"], event["tid"]]
    while ends and ends[-1] <= event["ts"]:
        ends.pop()
    assert event["dur"] >= 0 and (not ends or event["ts"] + event["dur"] <= ends[-1]), event
    ends.append(event["ts"] + event["dur"])
print(json.dumps(Counter(event.get("cat", event["name"]) for event in events)))
