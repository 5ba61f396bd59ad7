"""Divide an organisation's CPU quota between projects.

`requests` maps a project to `(guaranteed, wanted)` cores. `allocate(total, requests)`
first gives each project the smaller of the two. The remaining cores are then handed
out one at a time, each to the project holding fewest that still wants more, ties by
name. Cores nobody wants stay unallocated. It returns a dict with every project. A
negative total, any negative figure, or guarantees summing to more than the total
(wanted or not) raise ValueError.

`rebalance(current, total, requests)` compares that allocation with `current`, a dict of
project to cores. A project missing from either side has 0 there. It lists the non-zero
`(project, change)` steps from the biggest reduction to the biggest increase, ties by
name. Arguments are left unchanged.

>>> allocate(10, {"web": (2, 8), "ml": (1, 9), "ci": (0, 1)})
>>> rebalance({"web": 8, "old": 2}, 10, {"web": (2, 8), "ml": (1, 9)})
>>> allocate(20, {"a": (5, 2), "b": (1, 6)})
>>> allocate(6, {"a": (5, 9), "b": (1, 9)})
>>> allocate(6, {"a": (5, 1), "b": (2, 1)})
>>> allocate(3, {"z": (0, 5), "a": (0, 5)})
>>> allocate(-1, {})
>>> allocate(4, {"a": (-1, 2)})
>>> allocate(4, {"a": (1, -1)})
>>> allocate(0, {"a": (0, 0)}), allocate(5, {})
>>> c = {"a": 2}; rebalance(c, 6, {"c": (0, 2), "a": (0, 2), "b": (0, 2)}), c
"""


def allocate(total, requests):
    if total < 0:
        raise ValueError("negative total")
    if any(min(request) < 0 for request in requests.values()):
        raise ValueError("negative request")
    if sum(guaranteed for guaranteed, _ in requests.values()) > total:
        raise ValueError("guarantees exceed the quota")
    cores = {project: min(request) for project, request in requests.items()}
    spare = total - sum(cores.values())
    while spare > 0:
        hungry = [name for name, (_, want) in requests.items() if cores[name] < want]
        if not hungry:
            break
        poorest = min(hungry, key=lambda name: (cores[name], name))
        cores[poorest] += 1
        spare -= 1
    return cores


def rebalance(current, total, requests):
    target = allocate(total, requests)
    steps = []
    for project in current | target:
        change = target.get(project, 0) - current.get(project, 0)
        if change != 0:
            steps.append((project, change))
    steps.sort(key=lambda step: (step[1], step[0]))
    return steps
