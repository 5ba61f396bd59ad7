"""Run commands from a clinic's front-desk terminal.

`charts` maps a patient to a list of notes. `run(staff, command, patient, charts)`
carries out a command: "count" gives the number of notes and needs the grant "desk";
"notes" gives a copy of them and needs "clinical"; "purge" removes the chart, gives
its notes and needs "records". Commands ignore case. `permitted(staff, command)` tells
whether the staff dict's `grants` cover a known lower-case command.

The staff record is trusted; command and patient are typed in. In order, an unknown
command raises ValueError, a missing grant PermissionError and an unknown patient
KeyError.

>>> run({"grants": ["desk"]}, "count", "p1", {"p1": ["flu", "cast"]})
>>> run({"grants": ["clinical"]}, "Notes", "p1", {"p1": ["flu"]})
>>> c = {"p1": ["flu"]}; run({"grants": ["records"]}, "purge", "p1", c), c
>>> run({"grants": ["desk"]}, "notes", "p1", {"p1": ["flu"]})
>>> run({"grants": ["desk"]}, "print", "p1", {})
>>> run({"grants": ["desk"]}, "count", "p2", {})
>>> permitted({"grants": []}, "count")
>>> c = {"p1": ["flu"]}; run({"grants": ["clinical"]}, "notes", "p1", c).clear(); c
"""

HANDLERS = {
    "count": lambda charts, patient: len(charts[patient]),
    "notes": lambda charts, patient: list(charts[patient]),
    "purge": lambda charts, patient: charts.pop(patient),
}
NEEDS = {"count": "desk", "notes": "clinical", "purge": "records"}


def permitted(staff, command):
    return NEEDS[command] in staff["grants"]


def run(staff, command, patient, charts):
    if command.lower() not in HANDLERS:
        raise ValueError("unknown command")
    if not permitted(staff, command.lower()):
        raise PermissionError("not allowed")
    if patient not in charts:
        raise KeyError(patient)
    return HANDLERS[command.lower()](charts, patient)
