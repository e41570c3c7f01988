import json

from hypothesis import given
from hypothesis import strategies as st

from herdr.agents.integrations.json_text import JsonText
from herdr.agents.integrations.undo import Patch

gaps = st.sampled_from(["", " ", "\n  ", "\t", "/* , */", " // ] note\n"])
scalars = st.sampled_from(["1", "null", '"// ,"', '"\\""'])


@st.composite
def containers(draw, values, brackets):
    items = draw(st.lists(values, max_size=3))
    if brackets == "{}":
        items = [f'"k{index}"{draw(gaps)}:{item}' for index, item in enumerate(items)]
    body = ",".join(draw(gaps) + item + draw(gaps) for item in items)
    trailing = "," if items and draw(st.booleans()) else ""
    return brackets[0] + body + trailing + draw(gaps) + brackets[1]


values = st.recursive(scalars, lambda v: containers(v, "[]") | containers(v, "{}"), max_leaves=5)


@given(containers(values, "{}"), containers(values, "[]"))
def test_an_append_and_its_removal_change_nothing_else(root, array):
    document = JsonText(f'{{"old": {root}, "list": {array}}}', trailing_commas=True)
    before, comments = json.dumps(document.root.value), document.text.count("note")
    for path in (["list"], ["old", "new", "deep"]):
        document.append(path, {"ours": [1]})
        assert document.find(path).value[-1] == {"ours": [1]}
    document.remove(document.find(["list"]).children[-1])
    document.remove(document.find(["old", "new"]))
    assert json.dumps(document.root.value) == before
    assert document.text.count("note") == comments


@given(containers(scalars, "[]"), st.data())
def test_any_item_can_be_removed_and_every_comment_stays(array, data):
    document = JsonText(f'{{"list": {array}}}', trailing_commas=True)
    items = list(document.find(["list"]).value)
    while items:
        index = data.draw(st.integers(0, len(items) - 1))
        document.remove(document.find(["list"]).children[index])
        del items[index]
        assert document.find(["list"]).value == items
    assert document.text.count("note") == array.count("note")


@given(st.text("ab,\n", max_size=30), st.text("ab,\n", max_size=30))
def test_a_patch_undoes_any_change_and_leaves_a_later_one_alone(original, written):
    patch = Patch.between(written, original)
    assert patch.undo(written) == original
    assert patch.undo(written + "later") == written + "later"
