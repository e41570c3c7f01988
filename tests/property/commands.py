"""Random commands for a given state: mostly ones that make sense, sometimes not."""

from hypothesis import strategies as st

from herdr.events.tabs import Chrome, Rect, Stage
from herdr.events.workspaces import Sidebar, Worktree
from herdr.model import arranging, closing, focus, metadata, moving, opening, properties
from herdr.model.deciding import NewPane

labels = st.none() | st.sampled_from(["api", "日本語", " "])
ratios = st.floats(-1, 2)
splits = st.sampled_from(["right", "down"])
directions = st.sampled_from(["left", "right", "up", "down"])
flags = st.booleans()
gaps = st.integers(0, 4)
stages = st.builds(
    Stage,
    st.builds(Rect, st.integers(0, 30), st.integers(0, 2), st.integers(0, 200), st.integers(0, 60)),
    st.builds(Chrome, st.sampled_from(["auto", "always", "off"]), flags, flags, flags),
)
worktrees = st.none() | st.builds(Worktree, *map(st.just, ["key", "repo", "/r", "/r"]), flags)
tokens = st.dictionaries(st.sampled_from("ab"), st.none() | st.sampled_from("xy"), max_size=2)
sources = st.sampled_from(["one", "two"])
sequences = st.none() | st.integers(0, 5)
lifetimes = st.none() | st.integers(1, 30)


def commands(state):
    workspace = st.sampled_from([*state.workspaces, "1", "w0"])
    tab = st.sampled_from([*state.tabs, "1:1", "w0:t0"])
    pane = st.sampled_from([*state.panes, "1-1", "w0:p0"])
    terminal = st.sampled_from([*state.pane_of_terminal, "gone"])
    new = [NewPane(f"term_{state.next_serial}_{index}", "/caf\udce9") for index in range(3)]
    one = st.just(new[0])
    plans = one | st.builds(
        opening.NewSplit,
        splits,
        ratios,
        one,
        st.just(new[1]) | st.builds(opening.NewSplit, splits, ratios, *map(st.just, new[1:])),
    )
    destinations = st.one_of(
        st.builds(moving.IntoTab, tab, splits, st.none() | pane, ratios),
        st.builds(moving.IntoNewTab, st.none() | workspace, labels),
        st.builds(moving.IntoNewWorkspace, st.just("place"), labels, labels),
    )
    open_workspace = st.builds(
        opening.OpenWorkspace, one, st.just("place"), stages, labels, flags, worktrees
    )
    if not state.workspaces:
        return open_workspace
    split = st.builds(opening.SplitPane, st.none() | pane, one, splits, ratios, flags)
    # Built only once chosen: building them all takes longer than the test.
    return split | st.sampled_from(
        [
            lambda: open_workspace,
            lambda: split,
            lambda: st.builds(opening.OpenTab, workspace, plans, stages, labels, flags),
            lambda: st.builds(opening.ApplyLayout, st.none(), plans, stages, labels, flags, tab),
            lambda: st.builds(closing.CloseWorkspace, workspace, flags),
            lambda: st.builds(closing.CloseTab, tab, flags),
            lambda: st.builds(closing.ClosePane, pane, flags),
            lambda: st.builds(closing.RecordExit, terminal, st.just(1), st.none()),
            lambda: st.builds(focus.FocusWorkspace, workspace),
            lambda: st.builds(focus.FocusTab, tab),
            lambda: st.builds(focus.FocusPane, pane),
            lambda: st.builds(focus.FocusNeighbor, pane, directions),
            lambda: st.builds(arranging.StageTab, tab, stages),
            lambda: st.builds(
                arranging.SetSplitRatio, tab, st.lists(flags, max_size=2).map(tuple), ratios
            ),
            lambda: st.builds(arranging.ResizePane, pane, directions, ratios),
            lambda: st.builds(arranging.SwapPanes, pane, pane, st.none() | directions),
            lambda: st.builds(arranging.ZoomPane, pane, st.sampled_from(["toggle", "on", "off"])),
            lambda: st.builds(moving.MoveWorkspace, workspace, gaps),
            lambda: st.builds(
                moving.MoveWorkspaces,
                st.lists(workspace, max_size=2).map(tuple),
                st.none() | workspace,
            ),
            lambda: st.builds(moving.MoveTab, tab, gaps),
            lambda: st.builds(moving.MovePane, pane, destinations, flags),
            lambda: st.builds(properties.RenameWorkspace, workspace, labels),
            lambda: st.builds(properties.RenameTab, tab, labels),
            lambda: st.builds(properties.RenamePane, pane, labels),
            lambda: st.builds(
                properties.RouteRightClicks, pane, st.sampled_from(["herdr", "pane"])
            ),
            lambda: st.builds(properties.SetSidebar, st.builds(Sidebar, st.integers(18, 36))),
            lambda: st.builds(properties.RecordDirectory, terminal, st.sampled_from(["/a", "/b"])),
            lambda: st.builds(properties.RecordPlace, workspace, st.sampled_from("ab")),
            lambda: st.builds(properties.RecordRestore, terminal, labels),
            lambda: st.builds(
                metadata.ReportWorkspaceMetadata, workspace, sources, tokens, sequences, lifetimes
            ),
            lambda: st.builds(
                metadata.ReportPaneMetadata,
                pane,
                sources,
                st.dictionaries(st.sampled_from(["title", "idle"]), st.sampled_from("xy")),
                st.frozensets(st.sampled_from(["title", "idle"])),
                tokens,
                sequence=sequences,
                ttl_ms=lifetimes,
            ),
            lambda: st.just(metadata.ExpireMetadata()),
        ]
    ).flatmap(lambda build: build())
