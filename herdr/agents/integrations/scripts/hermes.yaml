name: herdr-agent-state
version: "1.0"
description: Tells herdr which conversation to resume after a restart
