"""What hooks report about the agent in a pane."""

from typing import Annotated

from herdr.events.agents import AgentState
from herdr.protocol.command_line import command
from herdr.protocol.fields import Label, PaneId, ReportSeq, ReportSource, about
from herdr.protocol.registry import Ok, Params, method

AgentLabel = Annotated[Label, about("The agent's kind, or any other label")]
SessionId = Annotated[str | None, about("The agent's id for its session")]
SessionPath = Annotated[str | None, about("The file that holds its session")]
ResumeArgv = Annotated[list[str] | None, about("The command that resumes it after a cold restart")]


@command("pane report-agent", "pane_id -- resume_argv", output="silent")
@method("pane.report_agent", "change")
class PaneReportAgent(Params[Ok], frozen=True):
    """Report an agent's state."""

    pane_id: PaneId
    source: ReportSource
    agent: AgentLabel
    state: Annotated[AgentState, about("Its state")]
    message: Annotated[str | None, about("Accepted and never stored")] = None
    seq: ReportSeq = None
    agent_session_id: SessionId = None
    agent_session_path: SessionPath = None
    resume_argv: ResumeArgv = None


@command("pane report-agent-session", "pane_id -- resume_argv", output="silent")
@method("pane.report_agent_session", "change")
class PaneReportAgentSession(Params[Ok], frozen=True):
    """Report which conversation an agent has open."""

    pane_id: PaneId
    source: ReportSource
    agent: AgentLabel
    session_start_source: Annotated[
        str | None, about("startup, resume, clear, compact, branch, new, fork or select")
    ] = None
    seq: ReportSeq = None
    agent_session_id: SessionId = None
    agent_session_path: SessionPath = None
    resume_argv: ResumeArgv = None


@command("pane release-agent", "pane_id", output="silent")
@method("pane.release_agent", "change")
class PaneReleaseAgent(Params[Ok], frozen=True):
    """Say that a reported agent has gone."""

    pane_id: PaneId
    source: ReportSource
    agent: AgentLabel
    seq: ReportSeq = None


@method("pane.clear_agent_authority", "change")
class PaneClearAgentAuthority(Params[Ok], frozen=True):
    """Drop a hook's say over a pane, and its session, so that the screen decides again."""

    pane_id: PaneId
    source: Annotated[str | None, about("Only if this source has the say")] = None
    seq: ReportSeq = None
