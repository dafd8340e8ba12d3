"""What the lessons say is what the hardware does."""

import pytest

from sm213.explorer.lessons import read_lessons

LESSONS = {lesson["title"]: lesson["step"] for lesson in read_lessons()}


class Seen:
    """What the page has at one step."""

    def __init__(self, served, step):
        served.load(step["source"], step["program"], step["core"])
        view = {"datapath": True, "stages": 16}
        self.state = state = served.move(stop=step["stop"], view=view)
        self.words = " ".join(step.get(key, "") for key in ("text", "question", "answer"))
        self.r = [register["value"] for register in state["registers"]]
        self.data = {row["name"]: row for row in state["memory"]["rows"]}
        self.here, self.bytes = state["here"]["text"], state["here"]["bytes"]
        self.stage = state["datapath"]["activities"][0]["stage"]
        self.frames = state["stack"]["frames"] if state["stack"] else []
        self.stack = [row for frame in self.frames for row in frame["rows"]]

    def says(self, *phrases):
        return all(str(phrase) in self.words for phrase in phrases)


@pytest.fixture
def steps(served):
    return lambda title: [Seen(served, step) for step in LESSONS[title]]


def test_there_is_one_for_each_subject():
    assert len(LESSONS) == 6 and all(len(steps) >= 3 for steps in LESSONS.values())


def test_fetch_decode_execute(steps):
    first, fetch, decode, execute, gates, done = steps("Fetch, decode, execute")
    assert (first.bytes, first.r[1:3]) == ("6112", [5, 7]) and first.says("`61 12`")
    assert [s.stage for s in (fetch, decode, execute, gates)] == [
        "FETCH",
        "DECODE",
        *["EXECUTE"] * 2,
    ]
    assert (execute.r[2], done.r[2]) == (7, 12) and gates.says(f"{done.r[2]:b}")


def test_arrays(steps):
    constant, index, stored, pointer, loaded = steps("Static and dynamic arrays")
    assert constant.bytes.endswith("1004") and constant.says(hex(constant.data["table"]["address"]))
    assert index.stage == "DECODE" and index.says(hex(index.r[2] + 4 * index.r[1]))
    assert stored.says(f"put {stored.data['table+8']['value']} there")
    assert pointer.says(hex(pointer.data["table"]["value"]))
    assert (pointer.r[2], loaded.r[2]) == (0x1004, 0x1800)


def test_pointers(steps):
    taken, followed, moved, subtracted = steps("Pointers")
    assert taken.says(f"stored {taken.data['p']['value']:#x} in")
    assert followed.stage == "EXECUTE" and followed.here == "ld (r2), r3"
    assert followed.says(
        f", {followed.data['a+4']['value']},", f"{followed.data['a+12']['value']}."
    )
    assert moved.says("from {was:#x} to {value:#x}".format(**moved.data["p"]))
    assert subtracted.state["registers"][1] == {"value": 2, "meaning": "2", "was": 8}


def test_structs(steps):
    layout, _, offset, char = steps("Structs and padding")
    x, y = ([row for name, row in layout.data.items() if name[0] == v] for v in "xy")
    assert layout.says(f"`x` takes {4 * len(x)} and `y` takes {4 * len(y)}")
    assert [len(row["padding"]) for row in x + y] == [3, 0, 3, 0, 2]
    assert (offset.here, offset.stage) == ("ld 4(r1), r1", "DECODE")
    assert char.says(f"leaves {char.r[3]}, which is `'{chr(char.r[3])}'`")


def test_calls(steps):
    pushed, jump, deep, recursion = steps("Calls and the stack")
    assert [row["value"] for row in pushed.stack] == [3, 4]
    assert jump.r[6] == jump.state["pc"] + 6
    assert [row["value"] for row in deep.stack] == [3, 4, jump.r[6], 3, 4]
    assert deep.stack[2]["name"] == "return to"
    frames = [(frame["name"], frame["variables"]) for frame in recursion.frames]
    assert frames == [*(("sum_to", [f"n = {n}"]) for n in range(4)), ("main", [])]


def test_a_faster_loop(steps):
    slow, fast, pipelined = steps("Making a loop faster")
    for step in (slow, fast):
        assert step.says("{cycle} cycles for {instructions} instructions".format(**step.state))
    assert slow.data["max"]["value"] == fast.data["max"]["value"] == 58
    assert pipelined.state["ends"] and pipelined.says(f"{pipelined.state['furthest']} cycles")
    rows = pipelined.state["stages"]["rows"]
    fates = {(row["text"], cell["stage"], cell["fate"]) for row in rows for cell in row["cells"]}
    assert {("add r2, r3", "execute", "stall"), ("not r2", "fetch", "flush")} <= fates
