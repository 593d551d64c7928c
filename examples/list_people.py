"""Print when each person is named in a recording: `python examples/list_people.py interview.mp3`."""

import sys

import speechner

result = speechner.load().decode(sys.argv[1])
for root in result.entities:
    for entity in root.walk():
        if entity.label == "pers.ind":
            print(f"{entity.start:8.2f}  {entity.text}")
