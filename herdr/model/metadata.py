"""Captions and tokens that tools report for display. They decide nothing."""

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple, get_args

from herdr.events.agents import AgentStatus
from herdr.events.metadata import (
    Caption,
    MetadataSequenced,
    PaneCaptionsChanged,
    PaneTokensChanged,
    Token,
    WorkspaceTokensChanged,
)
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft, PaneCommand
from herdr.model.lookup import find_pane, find_workspace
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session, Workspace

STATUSES: tuple[str, ...] = get_args(AgentStatus)
SOURCE = re.compile(r"[A-Za-z0-9:._-]{1,80}")
TOKEN_NAME = re.compile(r"[A-Za-z0-9_-]{1,32}")
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
MAX_TEXT = 80
MAX_TOKENS_PER_REPORT = 16
MAX_TOKENS = 32
MAX_SOURCES = 32
MAX_TTL_MS = 86_400_000


class Presentation(NamedTuple):
    title: str | None
    display_agent: str | None
    state_labels: dict[str, str]


def presentation(pane: Pane) -> Presentation:
    """The newest caption for each field, of those that apply to the pane's agent."""
    texts = {
        caption.field: caption.text
        for caption in pane.captions
        if caption.only_for_agent in (None, pane.agent.label)
        and caption.only_for_source in (None, pane.agent.authority_source)
    }
    return Presentation(texts.pop("title", None), texts.pop("display_agent", None), texts)


class ReportWorkspaceMetadata(Command, frozen=True):
    workspace: str
    source: str
    tokens: dict[str, str | None]
    sequence: int | None = None
    ttl_ms: int | None = None

    def decide(self, draft: Draft) -> None:
        workspace = find_workspace(draft.state, self.workspace)
        _check_source(self.source)
        if not self.tokens:
            raise Refused("invalid_metadata_token", "name at least one token to set or clear")
        tokens = _patched(workspace.tokens, self.tokens, _expiry(draft, self.ttl_ms))
        if (
            _in_sequence(draft, workspace, self.source, self.sequence)
            and tokens != workspace.tokens
        ):
            draft.emit(WorkspaceTokensChanged(workspace.id, tokens))


class ReportPaneMetadata(PaneCommand, frozen=True):
    """`texts` and `cleared` go by caption field. Clearing anything keeps the source's others."""

    source: str
    texts: dict[str, str] = {}
    cleared: frozenset[str] = frozenset()
    tokens: dict[str, str | None] = {}
    only_for_agent: str | None = None
    only_for_source: str | None = None
    sequence: int | None = None
    ttl_ms: int | None = None

    def decide(self, draft: Draft) -> None:
        pane = find_pane(draft.state, self.pane)
        _check_source(self.source)
        if self.only_for_source is not None:
            _check_source(self.only_for_source)
        if not (self.texts or self.cleared or self.tokens):
            raise Refused("invalid_metadata_request", "the report sets and clears nothing")
        if both := self.cleared & self.texts.keys():
            raise Refused("invalid_metadata_request", f"the report sets and clears {min(both)}")
        expires_at = _expiry(draft, self.ttl_ms)
        tokens = _patched(pane.tokens, self.tokens, expires_at)
        if _in_sequence(draft, pane, self.source, self.sequence):
            _update_pane(draft, pane, self._captions(pane, expires_at), tokens)

    def _captions(self, pane: Pane, expires_at: int | None) -> tuple[Caption, ...]:
        if not (self.texts or self.cleared):
            return pane.captions
        untouched = {c.field for c in pane.captions} - self.cleared - self.texts.keys()
        kept = [
            caption
            for caption in pane.captions
            if caption.source != self.source or (self.cleared and caption.field in untouched)
        ]
        added = [
            Caption(self.source, field, text, self.only_for_agent, self.only_for_source, expires_at)
            for field, written in self.texts.items()
            if (text := _clean(written))
        ]
        if len({caption.source for caption in kept + added}) > MAX_SOURCES:
            raise _too_many_sources(pane)
        return (*kept, *added)


class ExpireMetadata(Command, frozen=True):
    essential: ClassVar[bool] = True

    def decide(self, draft: Draft) -> None:
        def holds(item: Caption | Token) -> bool:
            return item.expires_at is None or item.expires_at > draft.now

        for workspace in draft.state.workspaces.values():
            tokens = {name: token for name, token in workspace.tokens.items() if holds(token)}
            if tokens != workspace.tokens:
                draft.emit(WorkspaceTokensChanged(workspace.id, tokens))
        for pane in draft.state.panes.values():
            tokens = {name: token for name, token in pane.tokens.items() if holds(token)}
            _update_pane(draft, pane, tuple(filter(holds, pane.captions)), tokens)


def next_expiry(state: Session) -> int | None:
    def items() -> Iterator[Caption | Token]:
        for workspace in state.workspaces.values():
            yield from workspace.tokens.values()
        for pane in state.panes.values():
            yield from pane.captions
            yield from pane.tokens.values()

    return min((item.expires_at for item in items() if item.expires_at is not None), default=None)


def _update_pane(
    draft: Draft, pane: Pane, captions: tuple[Caption, ...], tokens: dict[str, Token]
) -> None:
    if captions != pane.captions:
        draft.emit(PaneCaptionsChanged(pane.id, captions))
    if tokens != pane.tokens:
        draft.emit(PaneTokensChanged(pane.id, tokens))


def _clean(text: str) -> str:
    return CONTROLS.sub("", text).strip()[:MAX_TEXT].rstrip()


def _check_source(source: str) -> None:
    if not SOURCE.fullmatch(source):
        raise Refused("invalid_metadata_source", "a source is 1 to 80 of A-Z a-z 0-9 : . _ -")


def _expiry(draft: Draft, ttl_ms: int | None) -> int | None:
    if ttl_ms is not None and not 1 <= ttl_ms <= MAX_TTL_MS:
        raise Refused("invalid_metadata_ttl", f"ttl_ms must be from 1 to {MAX_TTL_MS}")
    return None if ttl_ms is None else draft.now + ttl_ms


def _patched(
    tokens: Mapping[str, Token], patch: Mapping[str, str | None], expires_at: int | None
) -> dict[str, Token]:
    if len(patch) > MAX_TOKENS_PER_REPORT:
        raise Refused(
            "invalid_metadata_token", f"a report holds at most {MAX_TOKENS_PER_REPORT} tokens"
        )
    patched = dict(tokens)
    for name, written in patch.items():
        if not TOKEN_NAME.fullmatch(name):
            raise Refused("invalid_metadata_token", "a token's name is 1 to 32 of A-Z a-z 0-9 _ -")
        if value := _clean(written or ""):
            patched[name] = Token(value, expires_at)
        else:
            patched.pop(name, None)
    if len(patched) > MAX_TOKENS:
        raise Refused("metadata_token_limit", f"at most {MAX_TOKENS} tokens are kept; clear some")
    return patched


def _in_sequence(draft: Draft, subject: Pane | Workspace, source: str, number: int | None) -> bool:
    """Take a report's sequence number, unless a later report has overtaken it."""
    if number is None:
        return True
    if number <= subject.sequences.get(source, -1):
        return False
    if source not in subject.sequences and len(subject.sequences) >= MAX_SOURCES:
        raise _too_many_sources(subject)
    draft.emit(MetadataSequenced(subject.id, source, number))
    return True


def _too_many_sources(subject: Pane | Workspace) -> Refused:
    return Refused(
        "metadata_sequence_source_limit", f"{subject.id} already has {MAX_SOURCES} sources"
    )


@applies(PaneCaptionsChanged)
def _captions_changed(state: Session, event: PaneCaptionsChanged) -> Session:
    return state.with_pane(event.pane, captions=event.captions)


@applies(PaneTokensChanged)
def _pane_tokens_changed(state: Session, event: PaneTokensChanged) -> Session:
    return state.with_pane(event.pane, tokens=event.tokens)


@applies(WorkspaceTokensChanged)
def _workspace_tokens_changed(state: Session, event: WorkspaceTokensChanged) -> Session:
    return state.with_workspace(event.workspace, tokens=event.tokens)


@applies(MetadataSequenced)
def _sequenced(state: Session, event: MetadataSequenced) -> Session:
    used = {event.source: event.sequence}
    if pane := state.panes.get(event.subject):
        return state.with_pane(pane.id, sequences=pane.sequences | used)
    workspace = state.workspaces[event.subject]
    return state.with_workspace(workspace.id, sequences=workspace.sequences | used)
